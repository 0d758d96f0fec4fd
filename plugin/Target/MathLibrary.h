//===- MathLibrary.h - The names in libdevice and ocml --------------------===//

#ifndef GPUFIX_TARGET_MATHLIBRARY_H
#define GPUFIX_TARGET_MATHLIBRARY_H

#include "Target/DeviceLibrary.h"
#include "Target/MathFunctions.h"

namespace gpufix {

/// A vendor's library of math functions, as LLVM bitcode.
class MathLibrary {
public:
  explicit MathLibrary(Vendor Maker) : Maker(Maker) {}

  DeviceLibrary bitcode() const;

  /// Whether \p Symbol is in this library's name space.
  bool owns(llvm::StringRef Symbol) const;

  /// Its name for \p Row at \p Ty, which is float or double.
  std::string getSymbol(const MathFunction &Row, llvm::Type &Ty,
                        bool IsApproximate) const;

  /// Whether \p Symbol is one of the vendors' device libraries' own.
  static bool isLibrarySymbol(llvm::StringRef Symbol);

private:
  Vendor Maker;
};

/// Whether a call of the declaration \p F may be of a math library. It is
/// not if another file may define \p F.
bool isUndefinedMath(const llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_TARGET_MATHLIBRARY_H
