//===- Results.h - Comparing and saving buffers ---------------------------===//

#pragma once

#include "Options.h"

namespace gpufix::sim {

/// Describes the first element of \p Found that is not within \p Allowed of
/// \p Reference's, if there is one. Both have the type and shape of \p Form.
std::optional<std::string>
compareBuffers(const Tensor &Form, const Bytes &Reference,
               llvm::StringRef InReference, const Bytes &Found,
               llvm::StringRef InFound, const Tolerance &Allowed);

/// Reads the files of --expect, and checks that those of --save can be written
/// without harm.
llvm::Error prepareResults(Options &Opts);
/// Replaces no file until all have been written.
llvm::Error saveResults(const Options &Opts, llvm::ArrayRef<Bytes> Buffers);

} // namespace gpufix::sim
