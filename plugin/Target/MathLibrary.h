//===- MathLibrary.h - Where libdevice and ocml are, and their terms ------===//

#ifndef GPUFIX_TARGET_MATHLIBRARY_H
#define GPUFIX_TARGET_MATHLIBRARY_H

#include "Target/MathFunctions.h"

namespace gpufix {

/// A vendor's library of math functions, as LLVM bitcode.
class MathLibrary {
public:
  explicit MathLibrary(Vendor Maker) : Maker(Maker) {}

  /// Its file, or an error that lists the places tried. If the user has given
  /// \p Places, no others are.
  llvm::Expected<std::string> find(llvm::ArrayRef<std::string> Places) const;

  /// Whether \p Symbol is in this library's name space.
  bool owns(llvm::StringRef Symbol) const;

  /// Its name for \p Row at \p Ty, which is float or double.
  std::string getSymbol(const MathFunction &Row, llvm::Type &Ty,
                        bool IsApproximate) const;

  /// The value, in code for \p User, of a string that libdevice reflects on or
  /// of a constant that ocml leaves undefined.
  static unsigned getSetting(llvm::StringRef Name, const llvm::Function &User);

  /// Whether \p Symbol is one of the vendors' device libraries' own.
  static bool isLibrarySymbol(llvm::StringRef Symbol);

private:
  Vendor Maker;
};

} // namespace gpufix

#endif // GPUFIX_TARGET_MATHLIBRARY_H
