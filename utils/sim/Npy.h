//===- Npy.h - NumPy's array files ----------------------------------------===//
//
// A file is a magic string, a version, the length of a header, the header and
// the elements. The header is a Python dictionary:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (3, 5), }
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Data.h"
#include "llvm/Support/raw_ostream.h"

namespace gpufix::sim {

/// Gives the elements in C order and in the device's byte order, whatever the
/// file has.
llvm::Expected<Tensor> readNpy(llvm::StringRef Path);
void writeNpy(const Tensor &Array, llvm::raw_ostream &Out);

} // namespace gpufix::sim
