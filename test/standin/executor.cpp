// Runs a stand-in driver's kernels in the simulator. STANDIN_DEVICE_IR names
// the IR that the loaded image was compiled from.

#include "executor.h"
#include "../../utils/sim/KernelCall.h"
#include <cstdio>
#include <cstdlib>

using namespace gpufix::sim;

static bool succeeded(const std::optional<std::string> &Problem) {
  if (Problem)
    std::fprintf(stderr, "simulator: %s\n", Problem->c_str());
  return !Problem;
}

void *standin_prepare(const standin_kernel_call *Call) {
  const char *File = std::getenv("STANDIN_DEVICE_IR");
  if (!File) {
    std::fputs("simulator: STANDIN_DEVICE_IR is not set\n", stderr);
    return nullptr;
  }
  auto Job = std::make_unique<KernelCall>(
      Call->kernel, std::array{Call->grid[0], Call->grid[1], Call->grid[2]},
      std::array{Call->block[0], Call->block[1], Call->block[2]},
      Call->shared_bytes, Call->subgroup_size);
  return succeeded(Job->prepare(File, Call->params)) ? Job.release() : nullptr;
}

bool standin_execute(void *Job, const standin_region *Regions, size_t Count) {
  std::unique_ptr<KernelCall> Call(static_cast<KernelCall *>(Job));
  std::vector<Mapping> Memory;
  for (const standin_region *R = Regions; R != Regions + Count; ++R)
    Memory.push_back({R->device_address, static_cast<uint8_t *>(R->host),
                      R->bytes, R->read_only, R->variable});
  return succeeded(Call->run(Memory));
}
