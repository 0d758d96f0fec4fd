//===- Diagnostics.cpp - Errors, warnings and remarks ---------------------===//

#include "Support/Diagnostics.h"
#include "Support/Compat.h"
#include "Support/Embedding.h"
#include "Support/Marks.h"
#include "Support/SymbolNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using namespace gpufix;

namespace {
class PluginDiagnostic : public DiagnosticInfo {
public:
  PluginDiagnostic(DiagnosticSeverity Severity, StringRef Text)
      : DiagnosticInfo(kind(), Severity), Text(Text) {}

  void print(DiagnosticPrinter &Printer) const override { Printer << Text; }

private:
  static int kind() {
    static const int Kind = getNextAvailablePluginDiagnosticKind();
    return Kind;
  }

  StringRef Text;
};
} // namespace

Place::Place(Function &F) : M(*F.getParent()), F(&F), Loc(F.getSubprogram()) {}

Place::Place(Instruction &I) : Place(*I.getFunction()) {
  if (I.getDebugLoc() && I.getDebugLoc().getLine() != 0)
    Loc = I.getDebugLoc();
}

static std::string quoteName(const Value &V) {
  std::string Name = getReadableName(V.getName());
  raw_string_ostream OS(Name);
  if (!V.hasName())
    V.printAsOperand(OS, /*PrintType=*/false);
  return "'" + Name + "'";
}

static std::string withFunction(const Place &Where, const Twine &Message) {
  std::string In = Where.F ? "in " + quoteName(*Where.F) + ": " : "";
  return ("gpufix: " + In + Message).str();
}

static std::string withLocation(const Place &Where, const Twine &Message) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (Where.Loc.isValid()) {
    OS << Where.Loc.getRelativePath() << ':' << Where.Loc.getLine() << ':';
    if (Where.Loc.getColumn() != 0)
      OS << Where.Loc.getColumn() << ':';
    OS << ' ';
  }
  OS << withFunction(Where, Message);
  return Text;
}

/// flang's handler drops every diagnostic that is not a remark, errors too.
/// Those of clang's offload linkers print an error, and then link regardless.
static bool hostDropsDiagnostics() {
  std::string Tool = getToolName();
  StringRef Name = Tool;
  return Name.starts_with("flang") ||
         Name.starts_with("clang-linker-wrapper") ||
         Name.starts_with("clang-nvlink-wrapper");
}

static void show(Module &M, DiagnosticSeverity Severity, StringRef Text) {
  if (!hostDropsDiagnostics()) {
    M.getContext().diagnose(PluginDiagnostic(Severity, Text));
    return;
  }
  errs() << LLVMContext::getDiagnosticMessagePrefix(Severity) << ": " << Text
         << '\n';
  if (Severity == DS_Error) {
    sys::RunInterruptHandlers(); // Removes the unfinished output.
    sys::Process::Exit(1);
  }
}

void gpufix::reportError(const Place &Where, const Twine &Message) {
  LLVMContext &Ctx = Where.M.getContext();
  MDNode *Entry =
      MDNode::get(Ctx, MDString::get(Ctx, withLocation(Where, Message)));
  NamedMDNode *Errors = Where.M.getOrInsertNamedMetadata(ErrorsMetadata);
  if (!is_contained(Errors->operands(), Entry))
    Errors->addOperand(Entry);
}

void gpufix::reportWarning(const Place &Where, const Twine &Message) {
  show(Where.M, DS_Warning, withLocation(Where, Message));
}

template <typename RemarkT>
static void remark(PassID Pass, StringRef Name, const Place &Where,
                   const Twine &Message) {
  RemarkT Remark(getPassName(Pass), Name, Where.Loc, &Where.F->getEntryBlock());
  Remark << withFunction(Where, Message);
  Where.M.getContext().diagnose(Remark);
}

void gpufix::remarkDone(PassID Pass, StringRef Name, const Place &Where,
                        const Twine &Message) {
  remark<OptimizationRemark>(Pass, Name, Where, Message);
}

void gpufix::remarkMissed(PassID Pass, StringRef Name, const Place &Where,
                          const Twine &Message) {
  remark<OptimizationRemarkMissed>(Pass, Name, Where, Message);
}

bool gpufix::hasErrors(const Module &M) {
  return M.getNamedMetadata(ErrorsMetadata) != nullptr;
}

static void replaceBodyWithTrap(Function &F) {
  F.dropAllReferences();
  F.setAttributes({});
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  emitIntrinsic(B, Intrinsic::trap);
  B.CreateUnreachable();
}

bool gpufix::flushErrors(Module &M) {
  NamedMDNode *Errors = M.getNamedMetadata(ErrorsMetadata);
  if (!Errors)
    return false;
  auto Messages = map_range(Errors->operands(), [](const MDNode *Entry) {
    return cast<MDString>(Entry->getOperand(0))->getString();
  });
  std::string Text = join(Messages, "\nerror: ");
  M.eraseNamedMetadata(Errors);
  show(M, DS_Error, Text);

  for (Function &F : M)
    if (!F.isDeclaration())
      replaceBodyWithTrap(F);
  return true;
}

std::string gpufix::describe(const Value &V) {
  if (const auto *Arg = dyn_cast<Argument>(&V))
    return "parameter " + utostr(Arg->getArgNo()) +
           (V.hasName() ? " (" + quoteName(V) + ")" : "");
  if (isa<AllocaInst>(V))
    return V.hasName() ? "stack slot " + quoteName(V) : "a stack slot";
  if (const auto *Call = dyn_cast<CallBase>(&V)) {
    if (const auto *Callee = dyn_cast<GlobalValue>(Call->getCalledOperand()))
      return "a call to " + quoteName(*Callee);
    return Call->isInlineAsm() ? "inline assembly" : "an indirect call";
  }
  if (const auto *I = dyn_cast<Instruction>(&V)) {
    StringRef Opcode = I->getOpcodeName();
    return ((StringRef("aeiou").contains(Opcode[0]) ? "an " : "a ") + Opcode)
        .str();
  }
  return quoteName(V);
}

std::string gpufix::describe(const Type &Ty) {
  std::string Text;
  raw_string_ostream OS(Text);
  Ty.print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  return Text;
}
