//===- Marks.h - The marks that passes leave for each other ---------------===//
//
// The plugin keeps no state outside the module, so a step tells a later one
// what it did in an attribute or in metadata. IR that has these marks may be
// saved and read by another release, so their spellings do not change.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_SUPPORT_MARKS_H
#define GPUFIX_SUPPORT_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace gpufix {

// What the input states. These are documented in docs/markers.md.

/// On a kernel. gpufix-interface turns it into a calling convention, and until
/// then isKernel() reads it.
inline constexpr llvm::StringLiteral KernelAttr = "gpufix.kernel";

/// On a kernel, with "X,Y,Z". gpufix-interface also writes it, and checks it;
/// getWorkgroupShape() reads it.
inline constexpr llvm::StringLiteral WorkgroupSizeAttr =
    "gpufix.workgroup-size";

/// On a function, with the width that it needs. The user writes it, and
/// gpufix-interface turns it into the back end's feature.
inline constexpr llvm::StringLiteral SubgroupSizeAttr = "gpufix.subgroup-size";

/// On an argument of __gpufix_launch that the kernel reads in the host's
/// memory. gpufix-launch reads it.
inline constexpr llvm::StringLiteral IndirectAttr = "gpufix.indirect";

// What one step leaves for another, or for a later run of the plugin.

/// On the parameter that was made for a binding, with its number.
/// gpufix-interface writes it; gpufix-pointer-attrs and gpufix-manifest read
/// it.
inline constexpr llvm::StringLiteral BindingAttr = "gpufix.binding";

/// On the parameter that was made for a constant, with its number.
/// gpufix-interface writes it, and gpufix-manifest reads it.
inline constexpr llvm::StringLiteral ConstantAttr = "gpufix.constant";

/// On a kernel that tests its workgroup's shape. gpufix-interface writes it,
/// and reads it so as to add no second test.
inline constexpr llvm::StringLiteral ShapeCheckedAttr = "gpufix.shape-checked";

/// On a function whose descriptor markers were expanded. One step of
/// gpufix-interface writes it, and a later one reads and removes it.
inline constexpr llvm::StringLiteral HasDescriptorsAttr = "gpufix.descriptors";

/// On a kernel's parameter whose noalias is withheld from the optimizer.
/// Transforms/OwnNoAlias writes it, and later trades it for the noalias.
inline constexpr llvm::StringLiteral WasNoAliasAttr = "gpufix.was-noalias";

/// On a function that stops the build for the wrong chip. Target/ChipChecks
/// writes it; gpufix-interface and gpufix-legalize leave such a function alone.
inline constexpr llvm::StringLiteral ChipCheckAttr = "gpufix.chip-check";

/// On a function that reads its byval parameters through their low halves.
/// gpufix-kernel-args writes it, and reads it so as to repair once.
inline constexpr llvm::StringLiteral ByValRepairedAttr =
    "gpufix.byval-repaired";

/// Ends the name of a function's twin, whose callers copy its byval arguments.
/// gpufix-kernel-args makes twins, and finds them by this name, which also
/// joins a call to a twin in another module.
inline constexpr llvm::StringLiteral TwinSuffix = ".gpufix.copied";

/// On the weak twin of a declaration. gpufix-kernel-args writes and reads it.
inline constexpr llvm::StringLiteral ForwardsAttr = "gpufix.forwards";

/// On the argument that stands for the high half of the one before it.
/// gpufix-kernel-args writes it, and the simulator reads it.
inline constexpr llvm::StringLiteral HighHalfAttr = "gpufix.high-half";

/// On a function with a reserved name that only computes from its operands.
/// gpufix-libcalls writes it, and isLibraryCall() reads it.
inline constexpr llvm::StringLiteral PlainRoutineAttr = "gpufix.plain-routine";

/// On a call of __cxa_guard_acquire that one lane makes at a time.
/// gpufix-libcalls writes it, and reads it so as to repair once.
inline constexpr llvm::StringLiteral TakesTurnsAttr = "gpufix.takes-turns";

/// On a declaration that stood for a function of a CPU's C library.
/// gpufix-interface writes it, and gpufix-libcalls reads it.
inline constexpr llvm::StringLiteral FromCPUAttr = "gpufix.from-cpu";

/// On a kernel that was compiled for a CPU, with "FORM:BYTES:TYPE;" for each
/// parameter. gpufix-interface writes it, and it and gpufix-manifest read it.
inline constexpr llvm::StringLiteral SourceParametersAttr = "gpufix.parameters";

/// On a CPU's module. An early step of gpufix-interface writes it, and a late
/// one removes it once no link can bring another barrier into sight.
inline constexpr llvm::StringLiteral HasCPUBarriers = "gpufix.cpu-barriers";

/// On a kernel that kernel=NAME has named. gpufix-interface writes it, and
/// reads it so that a second run drops nothing that the first has added.
inline constexpr llvm::StringLiteral SelectedAttr = "gpufix.selected";

/// On a CPU's module, whose long double may use our routines. Target/SoftFloat
/// writes and reads it.
inline constexpr llvm::StringLiteral OwnRoutinesMark = "gpufix.soft-float";

/// On a direct load that no fence ends, and on a wait that ends all such loads.
/// gpufix-global-to-lds writes it; the analyses of barriers and copies read it.
inline constexpr llvm::StringLiteral OverlappedMark = "gpufix.overlapped";

/// On a function, with "REGISTERS,INSTRUCTIONS": what unrolling has added.
/// gpufix-alloca writes it, and reads it so that a second run gets no more.
inline constexpr llvm::StringLiteral UnrolledAttr = "gpufix.unrolled";

/// On a module, until its last coroutine has been split. An early step of
/// gpufix-legalize writes it, and a later one reads and removes it.
inline constexpr llvm::StringLiteral HasCoroutines = "gpufix.coroutines";

/// On a slot whose count is in elements for certain. Transforms/SlotCounts and
/// gpufix-alloca write it, and read it so as not to divide the count again.
inline constexpr llvm::StringLiteral CountMetadata = "gpufix.count";

/// The module's list of the errors so far. Support/Diagnostics adds to it for
/// any step, and reports and removes it after the last.
inline constexpr llvm::StringLiteral ErrorsMetadata = "gpufix.errors";

/// The prefix of our tags in !mmra.
inline constexpr llvm::StringLiteral TagPrefix = "gpufix";

/// The tag on an atomic that CUDA means as relaxed. An early step of
/// gpufix-legalize writes it, and the step that lowers atomics reads it.
inline constexpr llvm::StringLiteral CudaRelaxedTag = "cuda-relaxed";

/// The domain of the alias scopes of a kernel's pointers. gpufix-pointer-attrs
/// writes it for LLVM, and reads it so as to tag an access once.
inline constexpr llvm::StringLiteral ArgumentScopeDomain = "gpufix.arguments";

/// The domain of the alias scopes of shared buffers that were put in one block.
/// gpufix-shared-memory writes it, and only LLVM reads it.
inline constexpr llvm::StringLiteral SharedScopeDomain = "gpufix.shared";

} // namespace gpufix

#endif // GPUFIX_SUPPORT_MARKS_H
