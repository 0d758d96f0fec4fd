//===- CPUCode.h - Take a CPU's module for device code --------------------===//

#ifndef GPUFIX_PASSES_INTERFACE_CPU_CPUCODE_H
#define GPUFIX_PASSES_INTERFACE_CPU_CPUCODE_H

#include "Passes/PassContext.h"

namespace gpufix {

/// Rewrites all that ties \p M to its CPU, but for its data layout, so that it
/// can be given a GPU's triple. False after an error that rules that out.
bool neutralizeCPUCode(llvm::Module &M, const PassContext &Ctx);

/// Whether \p M is tied to the CPU in a way that no rewrite can undo, which is
/// then an error.
bool refuseHostOnlyCode(llvm::Module &M);

/// Reports each address space that a GPU would take for something else.
void checkAddressSpaces(llvm::Module &M);

/// Passes by value the structs that the CPU passes to kernels by address, and
/// notes what each parameter is to the source.
void restoreParameters(llvm::Module &M, const PassContext &Ctx);

/// Supplies the CPU's arithmetic and library functions for x86_fp80 and fp128.
/// It follows every step that may add an operation in those types.
void keepLongDouble(llvm::Module &M);

/// Replaces relative tables, ifuncs and .init_array by what they stand for.
void resolveCPUSymbols(llvm::Module &M);

/// Gives scalable vectors a length, and expands masked accesses.
void adaptVectors(llvm::Module &M, const PassContext &Ctx);

/// Replaces the CPU's pauses and fences, and its forms of arithmetic.
void translateCPUIntrinsics(llvm::Module &M);

/// Drops the CPU's attributes, sections and module flags.
void dropCPUProperties(llvm::Module &M);

/// Narrows counters, and lets the GPU's optimizer decide on unrolling.
void retuneLoops(llvm::Module &M, const PassContext &Ctx);

/// Moves each variable that has no address space of its own yet.
void moveToGlobalMemory(llvm::Module &M);

/// Reconciles each variable's alignment with that which its accesses claim.
void forgiveMisalignment(llvm::Module &M);

/// Whether all the code that will run is in \p M, or in the C library.
bool isClosed(const llvm::Module &M, const PassContext &Ctx);

/// Supplies exit, realloc and errno.
void adaptCLibrary(llvm::Module &M, const PassContext &Ctx);

/// Ends the symbol of a function that takes a CPU's va_list.
inline constexpr llvm::StringLiteral CPUListSuffix = "__cpu_va_list";

/// Whether \p F has the name of printf, or of a variadic relative.
bool isFormatter(const llvm::Function &F);

/// Hands the CPU's lists to vprintf and its kin. It adds variadic functions.
void adaptFormatters(llvm::Module &M, const PassContext &Ctx);

/// Gives each variadic function a va_list of the CPU's, from its callers.
void lowerCPUVariadics(llvm::Module &M, const PassContext &Ctx);

/// Checks and repairs the marker calls of a module that is still a CPU's.
void prepareMarkers(llvm::Module &M);

/// Reports the subgroup calls that the CPU's optimizer may have parted.
void checkSubgroupCalls(llvm::Module &M);

} // namespace gpufix

#endif // GPUFIX_PASSES_INTERFACE_CPU_CPUCODE_H
