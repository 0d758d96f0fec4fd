//===- HostCheck.cpp - Stop in a tool of another LLVM ---------------------===//
//
// The check runs before the plugin's other constructors, since in another LLVM
// even making a command-line option can crash. It uses LLVM's C interface
// alone, which does not change.
//
//===----------------------------------------------------------------------===//

#include "llvm-c/Core.h"
#include "llvm/Config/llvm-config.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

#pragma weak LLVMContextCreate
#pragma weak LLVMGetVersion

[[noreturn]] static void refuse(const std::string &Host) {
  std::fprintf(stderr,
               "error: gpufix: this plugin is built for LLVM %d, but the tool "
               "uses %s; use LLVM %d's tools, or a plugin built for this one\n",
               LLVM_VERSION_MAJOR, Host.c_str(), LLVM_VERSION_MAJOR);
  std::_Exit(1);
}

__attribute__((constructor(101))) static void checkHost() {
  if (&LLVMGetVersion) {
    unsigned Major = 0;
    LLVMGetVersion(&Major, nullptr, nullptr);
    if (Major != LLVM_VERSION_MAJOR)
      refuse("LLVM " + std::to_string(Major));
    return;
  }
  // A statically linked tool may have left out the whole C interface.
  if (Dl_info Library;
      dladdr(reinterpret_cast<void *>(&LLVMContextCreate), &Library))
    refuse(std::string("an LLVM before 16 (") + Library.dli_fname + ")");
}
