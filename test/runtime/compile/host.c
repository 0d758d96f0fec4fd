// The library leaves its host alone, even one that has the same libLLVM and the
// plugin. It exports only its API.
//
// RUN: llvm-nm -D --defined-only %build/lib/libgpufix_compile.so > %t.symbols
// RUN: not grep -v ' gpufix_compil' %t.symbols
// RUN: clang -D_GNU_SOURCE -pthread %s %with_compile -o %t
// RUN: %t %plugin

#include "Inputs/compiling.h"
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_int forks, traps, is_done;

static void count_fork(void) { ++forks; }
static void count_trap(int number) { traps += number == SIGTRAP; }
static void fail(const char *reason) { EXPECT(!reason); }

static void load_llvm(const char *plugin) {
  char path[4096];
  snprintf(path, sizeof path, "%s/../lib/libLLVM.so", getenv("LLVM_BIN"));
  void *llvm = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  EXPECT(llvm && dlopen(plugin, RTLD_NOW | RTLD_GLOBAL));
  void (*parse)(int, const char **, const char *) =
      dlsym(llvm, "LLVMParseCommandLineOptions");
  parse(2, (const char *[]){"host", "-gpufix-options=unread"}, "");
  void (*install)(void (*)(const char *)) =
      dlsym(llvm, "LLVMInstallFatalErrorHandler");
  install(fail);
}

static void *keep_compiling(void *unused) {
  for (int i = 0; i < 4; ++i)
    COMPILES(small, chips[i % 2], NULL);
  is_done = 1;
  return unused;
}

static void check_signals(void) {
  signal(SIGTRAP, count_trap);
  struct sigaction before, after;
  sigaction(SIGSEGV, NULL, &before);
  pthread_t thread;
  EXPECT(!pthread_create(&thread, NULL, keep_compiling, NULL));
  int raised = 0;
  for (; !is_done; ++raised)
    raise(SIGTRAP);
  pthread_join(thread, NULL);
  sigaction(SIGSEGV, NULL, &after);
  EXPECT(traps == raised && before.sa_handler == after.sa_handler);
  EXPECT(signal(SIGTRAP, SIG_DFL) == count_trap);
}

#define MAPS(value)                                                            \
  "declare ptr @llvm.nvvm.mapa(ptr, i32)\n" KERNEL(                            \
      "%q = call ptr @llvm.nvvm.mapa(ptr %p, i32 1)\nstore i8 " value          \
      ", ptr %q")

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  load_llvm(argv[1]);
  pthread_atfork(count_fork, NULL, NULL);
  check_signals();
  EXPECT(forks == 0);

  // An unusual operation is tried once for each chip.
  signal(SIGCHLD, SIG_IGN);
  COMPILES(MAPS("1"), "sm_90", NULL);
  COMPILES(MAPS("2"), "sm_90", NULL);
  EXPECT(forks == 1);
  REFUSED("does not compile for sm_80", MAPS("1"), "sm_80", NULL);
  REFUSED("Cannot select", MAPS("1"), "sm_80", "disable=legalize");
}
