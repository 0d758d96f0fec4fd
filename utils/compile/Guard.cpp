//===- Guard.cpp - Run LLVM without letting it print or end the process ---===//
//
// LLVM is linked into this library and hidden, so its error handlers are ours
// alone, and the linker's --wrap can turn its streams and its exits to here.
//
// Signal handlers belong to the whole process. Ours are there only while some
// work runs, and pass on the signals of every other thread.
//
// The work has a new thread, so the caller's stack size, rounding mode and
// locale do not matter, and abandoned work leaves no thread-local state behind.
//
//===----------------------------------------------------------------------===//

#include "Guard.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"
#include <cfenv>
#include <clocale>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

using namespace llvm;
using namespace gpufix;

namespace {
struct GuardedRun {
  function_ref<bool()> Work;
  std::string &Log;
  StringRef Activity = "compiling";
  /// A trial's child has a copy of the run, which it must not go back to.
  pid_t Process = getpid();
  bool Succeeded = false;
  char Cause[1024] = "";
  sigjmp_buf Exit = {};
};

struct CrashSignal {
  int Number;
  bool IsInstalled = false;
  struct sigaction Hosts = {};
};
} // namespace

/// Not thread_local, whose first use in a thread allocates: a signal handler
/// reads it, in the host's threads too.
static pthread_key_t RunKey;

static GuardedRun *getRun() {
  return static_cast<GuardedRun *>(pthread_getspecific(RunKey));
}

[[noreturn]] static void abandon(StringRef Cause) {
  GuardedRun *Run = getRun();
  if (!Run || Run->Process != getpid())
    std::abort();
  copy(Cause.take_front(sizeof Run->Cause - 1), Run->Cause);
  siglongjmp(Run->Exit, 1); // NOLINT(*-avoid-setjmp-longjmp)
}

void gpufix::setActivity(StringLiteral Activity) {
  getRun()->Activity = Activity;
}

// What LLVM and lld get in place of some functions; CMakeLists.txt lists them.

namespace {
class LogStream final : public raw_fd_ostream {
public:
  LogStream() : raw_fd_ostream(-1, false, /*unbuffered=*/true) {}

private:
  void write_impl(const char *Text, size_t Size) override {
    if (GuardedRun *Run = getRun())
      Run->Log.append(Text, Size);
  }
};
} // namespace

namespace gpufix {
raw_fd_ostream &getErrs() asm("__wrap__ZN4llvm4errsEv");
raw_fd_ostream &getOuts() asm("__wrap__ZN4llvm4outsEv");
void exitProcess() asm("__wrap_exit");
/// lld's first step towards an exit.
void shutDown() asm("__wrap__ZN4llvm13llvm_shutdownEv");
} // namespace gpufix

raw_fd_ostream &gpufix::getErrs() {
  static LogStream Stream;
  return Stream;
}
raw_fd_ostream &gpufix::getOuts() { return getErrs(); }
void gpufix::exitProcess() { abandon("it gave up"); }
void gpufix::shutDown() { exitProcess(); }

static CrashSignal CrashSignals[] = {{SIGABRT}, {SIGBUS},  {SIGFPE},
                                     {SIGILL},  {SIGSEGV}, {SIGTRAP}};

static void onCrash(int Number, siginfo_t *Info, void *Context) {
  // What is sent to the process may come to any thread.
  if (getRun() && Info->si_code != SI_USER)
    abandon("it crashed");
  const struct sigaction &Hosts = find_if(CrashSignals, [&](CrashSignal &S) {
                                    return S.Number == Number;
                                  })->Hosts;
  // A fault cannot be ignored.
  if (Hosts.sa_handler == SIG_IGN && Info->si_code <= 0)
    return;
  if (Hosts.sa_handler == SIG_DFL || Hosts.sa_handler == SIG_IGN) {
    signal(Number, SIG_DFL);
    raise(Number);
    return;
  }
  if (Hosts.sa_flags & SA_RESETHAND)
    signal(Number, SIG_DFL);
  if (Hosts.sa_flags & SA_SIGINFO)
    Hosts.sa_sigaction(Number, Info, Context);
  else
    Hosts.sa_handler(Number);
}

static void installHandler(CrashSignal &Signal) {
  sigaction(Signal.Number, nullptr, &Signal.Hosts);
  struct sigaction Ours = Signal.Hosts;
  Ours.sa_sigaction = onCrash;
  Ours.sa_flags &= SA_NODEFER | SA_RESTART;
  Ours.sa_flags |= SA_SIGINFO | SA_ONSTACK;
  Signal.IsInstalled = sigaction(Signal.Number, &Ours, nullptr) == 0;
}

/// A handler that the host has set meanwhile stays, and may pass on to ours.
static void removeHandler(CrashSignal &Signal) {
  struct sigaction Now;
  sigaction(Signal.Number, nullptr, &Now);
  if (Now.sa_sigaction == onCrash)
    sigaction(Signal.Number, &Signal.Hosts, nullptr);
  else if (Now.sa_handler != SIG_DFL)
    return;
  Signal.IsInstalled = false;
}

static void countRuns(int Change) {
  static std::mutex Lock;
  static int Runs = 0;
  std::scoped_lock Locked(Lock);
  Runs += Change;
  for (CrashSignal &Signal : CrashSignals)
    if (Runs != 0 && !Signal.IsInstalled)
      installHandler(Signal);
    else if (Runs == 0 && Signal.IsInstalled)
      removeHandler(Signal);
}

static void runOrAbandon(GuardedRun &Run) {
  if (sigsetjmp(Run.Exit, /*savemask=*/1) != 0) // NOLINT(*-setjmp-longjmp)
    return;
  try {
    Run.Succeeded = Run.Work();
    return;
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
  }
  abandon("it ran out of memory");
}

static void *runThread(void *Run) {
  // The host's own signals are for its own threads.
  sigset_t Blocked;
  sigfillset(&Blocked);
  for (const CrashSignal &Signal : CrashSignals)
    sigdelset(&Blocked, Signal.Number);
  pthread_sigmask(SIG_SETMASK, &Blocked, nullptr);
  std::fesetenv(FE_DFL_ENV);
  static auto *const Plain = newlocale(LC_ALL_MASK, "C", nullptr);
  uselocale(Plain);
  // A crash may be the stack's overflow, which leaves this end of it alone.
  char Spare[1 << 16];
  stack_t Ours = {Spare, 0, sizeof Spare}, Before;
  sigaltstack(&Ours, &Before);

  pthread_setspecific(RunKey, Run);
  runOrAbandon(*static_cast<GuardedRun *>(Run));
  pthread_setspecific(RunKey, nullptr);
  sigaltstack(&Before, nullptr);
  return nullptr;
}

bool gpufix::runGuarded(function_ref<bool()> Work, std::string &Log) {
  static const bool HasKey = [] {
    auto Handler = [](void *, const char *Cause, bool) { abandon(Cause); };
    install_fatal_error_handler(Handler);
    install_bad_alloc_error_handler(Handler);
    return pthread_key_create(&RunKey, nullptr) == 0;
  }();
  GuardedRun Run{Work, Log};
  pthread_attr_t Settings;
  pthread_attr_init(&Settings);
  pthread_attr_setstacksize(&Settings, size_t{32} << 20);
  // A frame must not step over the guard pages.
  pthread_attr_setguardsize(&Settings, size_t{1} << 20);
  // The work uses this thread's stack, so a cancellation must wait for it.
  int Cancellation;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Cancellation);
  countRuns(+1);
  pthread_t Thread;
  if (HasKey && pthread_create(&Thread, &Settings, runThread, &Run) == 0)
    pthread_join(Thread, nullptr);
  else
    Log += "error: gpufix: the system gave no thread to compile on\n";
  countRuns(-1);
  pthread_setcancelstate(Cancellation, nullptr);
  pthread_attr_destroy(&Settings);
  if (*Run.Cause)
    Log += ("error: gpufix: LLVM failed while " + Twine(Run.Activity) + ": " +
            StringRef(Run.Cause).rtrim() + "\n")
               .str();
  return Run.Succeeded;
}
