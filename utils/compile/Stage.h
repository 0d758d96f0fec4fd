//===- Stage.h - What one run of opt or llc does --------------------------===//

#ifndef GPUFIX_COMPILE_STAGE_H
#define GPUFIX_COMPILE_STAGE_H

#include "Target/BackEnd.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/CodeGen.h"

namespace gpufix {

/// A module in a context of its own. A function that returns false has added an
/// error to the log. Only for guarded work.
class Stage {
public:
  explicit Stage(std::string &Log);
  ~Stage();

  /// Reads text or bitcode, and does not verify it.
  bool read(const std::string &IR);
  /// Accepts what breaks only the rules of AMDGPU's that the plugin repairs.
  bool verify();
  /// As opt does with the plugin. \p Chip is empty if the module is for no GPU.
  bool optimize(llvm::StringRef Pipeline, llvm::StringRef Chip);
  /// As llc does.
  bool emit(const Processor &For, unsigned Level, llvm::CodeGenFileType Kind,
            std::string &Code);

  std::string print() const;
  llvm::Module &module() { return *M; }
  bool fail(const llvm::Twine &Message);

private:
  bool hasErrors() const;

  std::string &Log;
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
};

} // namespace gpufix

#endif // GPUFIX_COMPILE_STAGE_H
