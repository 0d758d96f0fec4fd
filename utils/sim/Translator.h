//===- Translator.h - From device IR to host IR ---------------------------===//
//
// Builds a host module that does what the device module does, and in which
// nothing depends on the host's type layout:
//
//   - a pointer is an integer of the device's width, and a GEP is arithmetic;
//   - an aggregate value is a host pointer to its bytes, in the device's
//   layout;
//   - a load or store first asks the machine for the host's address.
//
//   %q = getelementptr i32, ptr addrspace(3) %p, i32 1
//   %x = load i32, ptr addrspace(3) %q
//     =>
//   %q = add i32 %p, 4
//   %h = call ptr @runAccess(ptr <site>, i64 (zext %q))
//   %x = load i32, ptr %h, align 1
//
// Blocks are never split, so each has one counterpart. What is not modelled is
// recorded in the Unit that holds it, and concerns only the kernels that can
// reach that unit.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Fiber.h"
#include "Program.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

namespace gpufix::sim {

class Translator {
public:
  Translator(Program &P, llvm::Module &Host, uint64_t DynamicSharedBytes);

  /// Translates a kernel and all that it refers to, and adds its entry point.
  void addKernel(const llvm::Function &Kernel);

  static std::string entrySymbol(const llvm::Function &Kernel) {
    return ("entry." + Kernel.getName()).str();
  }
  static std::string calleeSymbol(size_t Index) {
    return "callee." + std::to_string(Index);
  }

private:
  /// A call is refused once half of the stack is used, so a frame may safely
  /// take most of the rest.
  static constexpr uint64_t MaxFrameBytes = Fiber::StackBytes * 3 / 8;

  // TranslateValues.cpp
  void unsupported(const llvm::Twine &What);
  llvm::Type *mapType(llvm::Type *T);
  llvm::FunctionType *mapSignature(llvm::FunctionType *T);
  llvm::Value *mapValue(const llvm::Value *V);
  llvm::Value *mapConstant(const llvm::Constant &C);
  Unit &useGlobal(const llvm::GlobalValue &G);
  llvm::Function *useFunction(const llvm::Function &F);
  uint64_t addressOf(const llvm::GlobalValue &G);
  void placeVariable(const llvm::GlobalVariable &G, Unit &U);
  void serialize(const llvm::Constant &C, uint8_t *Out);
  uint64_t addressOf(const llvm::BasicBlock &Block);
  llvm::Value *translateOperator(const llvm::Operator &Op);
  llvm::Value *translateGEP(const llvm::GEPOperator &GEP);
  llvm::Value *translateSpaceCast(llvm::Value *Pointer, unsigned From,
                                  unsigned To, llvm::Type *ResultType);
  uint64_t offsetOf(llvm::Type *T, llvm::ArrayRef<unsigned> Indices) const;

  // TranslateFunctions.cpp
  void translateFunction(const llvm::Function &F);
  void translateBlock(const llvm::BasicBlock &Block, bool IsLoopHeader);
  llvm::Value *translateInstruction(const llvm::Instruction &I);
  llvm::Value *cloneInstruction(const llvm::Instruction &I);
  llvm::Value *translateIndirectBranch(const llvm::IndirectBrInst &Branch);
  void checkDivision(const llvm::Instruction &I);

  // TranslateMemory.cpp
  llvm::Value *translateAlloca(const llvm::AllocaInst &Slot);
  llvm::Value *translateSharedSlot(const llvm::AllocaInst &Slot);
  llvm::Value *translateLoad(const llvm::LoadInst &Load);
  void translateStore(const llvm::StoreInst &Store);
  llvm::Value *translateAtomic(const llvm::Instruction &I);
  void noteFloatAdd(llvm::Type *T, const llvm::Value *Pointer,
                    llvm::Value *Cell, llvm::Value *Old, llvm::Value *Term,
                    bool Subtracts);
  void noteSwappedAdd(const llvm::Instruction &Swap, llvm::Value *Cell,
                      llvm::Value *Succeeded);
  llvm::Value *translateInsertValue(const llvm::InsertValueInst &Insert);
  void emitRelease(llvm::AtomicOrdering Ordering);
  Site &newAccess(const llvm::Value *Pointer, llvm::Type *T, llvm::Align A,
                  bool Writes);
  llvm::Value *emitAccess(const Site &S, const llvm::Value *Pointer);
  llvm::AllocaInst *newTemporary(uint64_t Size);
  llvm::Value *readValue(llvm::Type *T, llvm::Value *From);
  void writeValue(llvm::Type *T, llvm::Value *V, llvm::Value *To);
  llvm::Value *pack(llvm::Type *T, llvm::ArrayRef<llvm::Value *> Fields);
  llvm::Value *advance(llvm::Value *Pointer, uint64_t Offset);

  // TranslateCalls.cpp
  struct Operand {
    llvm::Type *DeviceType;
    llvm::Value *Translated;
  };
  Operand operand(const llvm::Value *V) { return {V->getType(), mapValue(V)}; }
  llvm::Value *translateCall(const llvm::CallInst &Call);
  llvm::Value *translateDeviceCall(const llvm::CallInst &Call);
  llvm::Value *translateWholeWave(const llvm::CallInst &End);
  llvm::Value *translateOperation(const llvm::CallInst &Call,
                                  const Operation &Op);
  void noteArgumentMarker(const llvm::CallInst &Call, llvm::StringRef Name);
  llvm::Value *translateIntrinsic(const llvm::IntrinsicInst &Call);
  llvm::Value *translateArithmetic(const llvm::IntrinsicInst &Call);
  Site &newSite(llvm::StringRef OperationName = "");
  llvm::Value *emitOperation(Site &S, llvm::ArrayRef<Operand> Operands = {},
                             llvm::Type *ResultType = nullptr);
  void emitCheck(llvm::Value *Holds, llvm::StringRef Cause);
  llvm::Value *callHost(uintptr_t Function, llvm::Type *ResultType,
                        const Site &S, llvm::Value *Argument = nullptr);

  // TranslateServices.cpp
  Operand promote(const llvm::CallInst &Call, unsigned Index);
  /// Returns the generic address of a slot with the arguments from \p First on.
  llvm::Value *packArguments(const llvm::CallInst &Call, unsigned First,
                             bool Promotes);
  llvm::Value *accessGeneric(llvm::Value *Address, llvm::Type *T, bool Writes);
  llvm::Value *accessList(const llvm::Value *List, bool Writes);
  llvm::Value *ownArguments(const llvm::Function &F);
  void translateListIntrinsic(const llvm::IntrinsicInst &Call);
  llvm::Value *translateVAArg(const llvm::VAArgInst &Next);
  llvm::Value *emitService(const Operation &Op,
                           llvm::ArrayRef<Operand> Operands,
                           llvm::Type *ResultType);
  llvm::Value *translateService(const llvm::CallInst &Call,
                                const Operation &Op);
  void defineService(const llvm::Function &F, const Operation &Op);

  // TranslateMath.cpp
  bool flushesDenormals(llvm::Type *T) const;
  /// Applies the denormal mode of the function in hand.
  llvm::Value *flush(llvm::Value *V);
  llvm::SmallVector<llvm::Value *, 2>
  emitMath(MathCall Math, llvm::ArrayRef<llvm::Value *> Arguments,
           llvm::ArrayRef<llvm::Type *> Types);
  llvm::Value *translateFloatOperator(const llvm::Instruction &I);
  llvm::Value *translateWordIntrinsic(const llvm::IntrinsicInst &Call);
  llvm::Value *translateMathIntrinsic(const llvm::IntrinsicInst &Call);
  llvm::Value *translateLibraryCall(const llvm::CallInst &Call,
                                    llvm::StringRef Name);

  // TranslateAssembly.cpp
  llvm::Value *translatePTX(const llvm::CallInst &Call, llvm::StringRef Text);
  llvm::Value *translateAtom(const llvm::CallInst &Call, llvm::StringRef Text);

  Program &P;
  llvm::Module &Host;
  const llvm::DataLayout &Layout;
  uint64_t DynamicSharedBytes;
  llvm::IRBuilder<> B;
  llvm::SmallVector<const llvm::GlobalValue *> Worklist;
  llvm::DenseMap<const llvm::Function *, llvm::Function *> Functions;
  llvm::DenseMap<const llvm::Function *, size_t> CalleeIndices;
  llvm::DenseMap<const llvm::BasicBlock *, size_t> LabelIndices;

  // The unit, function and instruction in hand.
  Unit *Current = nullptr;
  llvm::Function *HostFunction = nullptr;
  const llvm::Instruction *Source = nullptr;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Values;
  /// Holds the operands and the result of each operation in turn.
  llvm::AllocaInst *Words = nullptr;
  uint64_t FrameBytes = 0;
  unsigned Depth = 0;
};

} // namespace gpufix::sim
