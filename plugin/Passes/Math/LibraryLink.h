//===- LibraryLink.h - Private copies of library functions ----------------===//

#ifndef GPUFIX_PASSES_MATH_LIBRARYLINK_H
#define GPUFIX_PASSES_MATH_LIBRARYLINK_H

#include "Analysis/ControlFlow.h"
#include "Support/Options.h"
#include "Target/MathLibrary.h"

namespace gpufix {

/// What a function's math depends on: its chip and its denormal modes.
llvm::AttributeSet getMathEnvironment(const llvm::Function &F);

/// Links bodies from the math library, for functions of one environment. They
/// are internal, so they clash with nothing that the module has.
class LibraryLink {
public:
  /// \p Pending are the functions with math that is still to be lowered.
  LibraryLink(llvm::Function &User, const Options &Opts,
              const FunctionSet &Pending)
      : User(User), Opts(Opts), Pending(Pending),
        Library(*getVendor(*User.getParent())) {}

  const MathLibrary &library() const { return Library; }

  /// A function to call in place of \p Symbol. The first use opens the library.
  /// Without one, a definition that the module has already will do.
  llvm::Expected<llvm::Function &> declare(llvm::StringRef Symbol);

  /// Gives the declared functions their bodies, with the library's settings
  /// resolved, and returns all the new ones. Call it once.
  llvm::Expected<FunctionSet> link();

  /// Erases what link() added and nothing uses any more.
  void eraseUnused();

private:
  llvm::Error open();

  llvm::Function &User;
  const Options &Opts;
  const FunctionSet &Pending;
  MathLibrary Library;
  std::string Path;
  std::string WhyNotOpen;
  std::unique_ptr<llvm::Module> Source;
  /// The name in the user's module of each symbol that was asked for.
  llvm::MapVector<std::string, std::string, llvm::StringMap<unsigned>> Roots;
  llvm::SmallVector<llvm::GlobalValue *, 16> Added;
};

} // namespace gpufix

#endif // GPUFIX_PASSES_MATH_LIBRARYLINK_H
