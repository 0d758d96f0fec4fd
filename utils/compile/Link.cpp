//===- Link.cpp - Make a code object of an AMDGPU object, in memory -------===//
//
// lld knows only files, so the linker's --wrap turns its reading and writing to
// here. It has global state, so one link runs at a time.
//
//===----------------------------------------------------------------------===//

#include "Link.h"
#include "Guard.h"
#include "lld/Common/CommonLinkerContext.h"
#include "lld/Common/Driver.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/MemoryBuffer.h"
#include <mutex>
#include <pthread.h>

using namespace llvm;
using namespace gpufix;

LLD_HAS_DRIVER(elf)

namespace {
struct LinkFiles {
  StringRef Input;
  std::string Output;
};

class MemoryOutput final : public FileOutputBuffer {
public:
  MemoryOutput(StringRef Path, size_t Size, std::string &Result)
      : FileOutputBuffer(Path),
        Bytes(WritableMemoryBuffer::getNewMemBuffer(Size)), Result(Result) {}

  uint8_t *getBufferStart() const override {
    return reinterpret_cast<uint8_t *>(Bytes->getBufferStart());
  }
  uint8_t *getBufferEnd() const override {
    return getBufferStart() + getBufferSize();
  }
  size_t getBufferSize() const override { return Bytes->getBufferSize(); }
  Error commit() override {
    Result.assign(Bytes->getBufferStart(), getBufferSize());
    return Error::success();
  }

private:
  std::unique_ptr<WritableMemoryBuffer> Bytes;
  std::string &Result;
};
} // namespace

static constexpr const char *InputName = "module.o";
/// Null in every thread but the one that links.
static thread_local LinkFiles *Files;

#define GET_FILE                                                               \
  "_ZN4llvm12MemoryBuffer7getFileERKNS_5TwineEbbbSt8optionalINS_5AlignEE"

namespace gpufix {
using FileReader = ErrorOr<std::unique_ptr<MemoryBuffer>>(const Twine &, bool,
                                                          bool, bool,
                                                          std::optional<Align>);
FileReader readInput asm("__wrap_" GET_FILE);
FileReader readRealFile asm("__real_" GET_FILE);

Expected<std::unique_ptr<FileOutputBuffer>>
createOutput(StringRef Path, size_t Size, unsigned /*Flags*/) asm(
    "__wrap__ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj");

/// lld would write to each of LLVM's options while other threads read them.
void keepOptions() asm("__wrap__ZN4llvm2cl25ResetAllOptionOccurrencesEv");
} // namespace gpufix

ErrorOr<std::unique_ptr<MemoryBuffer>>
gpufix::readInput(const Twine &Path, bool IsText, bool NeedsNull,
                  bool IsVolatile, std::optional<Align> Alignment) {
  if (Files && Path.str() == InputName)
    return MemoryBuffer::getMemBufferCopy(Files->Input, InputName);
  return readRealFile(Path, IsText, NeedsNull, IsVolatile, Alignment);
}

Expected<std::unique_ptr<FileOutputBuffer>>
gpufix::createOutput(StringRef Path, size_t Size, unsigned /*Flags*/) {
  return std::make_unique<MemoryOutput>(Path, Size, Files->Output);
}

void gpufix::keepOptions() {}

static std::mutex LinkLock;

/// A child that is forked during a link would wait for that link for ever.
[[gnu::constructor]] static void forkBetweenLinks() {
  auto Unlock = [] { LinkLock.unlock(); };
  pthread_atfork([] { LinkLock.lock(); }, Unlock, Unlock);
}

bool gpufix::linkCodeObject(std::string &Code, std::string &Log) {
  std::scoped_lock Locked(LinkLock);
  LinkFiles Own = {Code, ""};
  auto Link = [&] {
    setActivity("linking");
    Files = &Own;
    // lld first deletes the output, if that is an ordinary file. Past its limit
    // of errors, it exits.
    bool IsLinked = lld::elf::link(
        {"ld.lld", "-shared", "--no-undefined", "--threads=1",
         "--error-limit=0", InputName, "-o", "/dev/null"},
        errs(), errs(), /*exitEarly=*/false, /*disableOutput=*/false);
    lld::CommonLinkerContext::destroy();
    return IsLinked;
  };
  bool IsLinked = runGuarded(Link, Log);
  Code = std::move(Own.Output);
  return IsLinked;
}
