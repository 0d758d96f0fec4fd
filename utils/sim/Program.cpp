//===- Program.cpp - A module, compiled for the host ----------------------===//

#include "Program.h"
#include "Translator.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix::sim;

Program::Program() = default;
Program::~Program() = default;

Expected<std::unique_ptr<Program>> Program::load(StringRef File,
                                                 const Options &Opts) {
  std::unique_ptr<Program> P(new Program);
  if (Error E = readModule(File, P->Context).moveInto(P->Source))
    return E;
  if (Error E = P->compile(Opts))
    return createFileError(File, std::move(E));
  return P;
}

Error Program::compile(const Options &Opts) {
  auto Host = orc::JITTargetMachineBuilder::detectHost();
  if (!Host)
    return Host.takeError();
  // Most kernels take longer to compile than to run.
  Host->setCodeGenOptLevel(CodeGenOptLevel::None);
  Host->setRelocationModel(Reloc::PIC_);
  Host->setCodeModel(CodeModel::Small);
  Host->getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  auto Target = Host->createTargetMachine();
  if (!Target)
    return Target.takeError();

  Module Translated("host", Context);
  Translated.setTargetTriple((*Target)->getTargetTriple());
  Translated.setDataLayout((*Target)->createDataLayout());
  Translator Builder(*this, Translated, Opts.SharedBytes);
  // A kernel that cannot be launched is reported in its turn.
  for (StringRef Name : Opts.Kernels)
    if (auto Kernel = expectedToOptional(findKernel(*Source, Name, Opts.Block)))
      Builder.addKernel(**Kernel);
  if (verifyModule(Translated, &errs()))
    return createStringError("internal error: the translation is invalid");

  auto Code = orc::SimpleCompiler(**Target)(Translated);
  if (!Code)
    return Code.takeError();
  if (Error E = orc::LLJITBuilder()
                    .setJITTargetMachineBuilder(std::move(*Host))
                    .setPlatformSetUp(orc::setUpInactivePlatform)
                    .create()
                    .moveInto(JIT))
    return E;
  if (Error E = JIT->addObjectFile(std::move(*Code)))
    return E;
  for (auto [Index, Target] : enumerate(Callees)) {
    auto Address = JIT->lookup(Translator::calleeSymbol(Index));
    if (!Address)
      return Address.takeError();
    Target.Code = Address->getValue();
  }
  return Error::success();
}

Expected<Program::Entry> Program::entryOf(const Function &Kernel) {
  auto Address = JIT->lookup(Translator::entrySymbol(Kernel));
  if (!Address)
    return Address.takeError();
  return Address->toPtr<Entry>();
}

std::vector<const Unit *> Program::reachableFrom(const Function &Kernel) const {
  SmallSetVector<const GlobalValue *, 16> Found;
  Found.insert(&Kernel);
  std::vector<const Unit *> Result;
  while (Result.size() < Found.size()) {
    Result.push_back(Units.at(Found[Result.size()]).get());
    Found.insert_range(Result.back()->Uses);
  }
  return Result;
}

const Program::Callee *Program::calleeAt(uint64_t Address) const {
  uint64_t Index = (Address - calleeAddress(0)) / 256;
  if (Index >= Callees.size() || calleeAddress(Index) != Address)
    return nullptr;
  return &Callees[Index];
}
