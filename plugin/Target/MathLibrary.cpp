//===- MathLibrary.cpp - The names in libdevice and ocml ------------------===//

#include "Target/MathLibrary.h"

using namespace llvm;
using namespace gpufix;

DeviceLibrary MathLibrary::bitcode() const {
  return DeviceLibrary(Maker == Vendor::NVIDIA ? DeviceLibrary::Libdevice
                                               : DeviceLibrary::Ocml);
}

bool MathLibrary::owns(StringRef Symbol) const {
  return Symbol.starts_with(Maker == Vendor::NVIDIA ? "__nv_" : "__ocml_");
}

bool MathLibrary::isLibrarySymbol(StringRef Symbol) {
  return Symbol.starts_with("__nv_") || Symbol.starts_with("__ocml") ||
         Symbol.starts_with("__ockl");
}

std::string MathLibrary::getSymbol(const MathFunction &Row, Type &Ty,
                                   bool IsApproximate) const {
  StringRef Name = Row.name();

  if (Maker == Vendor::AMD)
    return ("__ocml_" + (Name == "powi" ? "pown" : Name) + "_f" +
            Twine(Ty.getScalarSizeInBits()))
        .str();

  bool IsFast = IsApproximate && Ty.isFloatTy() &&
                Row.Method == MathFunction::FastLibrary;
  return ((IsFast ? "__nv_fast_" : "__nv_") + Name +
          (Ty.isFloatTy() ? "f" : ""))
      .str();
}

bool gpufix::isUndefinedMath(const Function &F) {
  if (!F.isDeclaration() || F.isIntrinsic() || F.hasExternalWeakLinkage())
    return false;
  std::optional<MathSymbol> Symbol = MathSymbol::find(F);
  return Symbol ? Symbol->IsReserved
                : MathLibrary(*getVendor(*F.getParent())).owns(F.getName());
}
