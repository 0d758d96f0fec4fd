//===- Embedding.h - The plugin as a part of the compile library ----------===//

#ifndef GPUFIX_SUPPORT_EMBEDDING_H
#define GPUFIX_SUPPORT_EMBEDDING_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <string>

namespace gpufix {

/// What the library and the steps exchange, in place of the environment and of
/// files.
struct Embedding {
  std::string Options;
  std::string Manifest;

  /// That of this thread's compile; null in a tool that loaded the plugin.
  static inline thread_local Embedding *Current = nullptr;
};

/// The file name of the tool that loaded the plugin; empty in the library.
inline std::string getToolName() {
  if (Embedding::Current)
    return "";
  std::string Path = llvm::sys::fs::getMainExecutable("", nullptr);
  return llvm::sys::path::filename(Path).str();
}

} // namespace gpufix

#endif // GPUFIX_SUPPORT_EMBEDDING_H
