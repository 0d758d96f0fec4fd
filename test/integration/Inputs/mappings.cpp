// Usage: mappings OFFSET FLAGS...
//
// Has the executor run the kernel `bump` at OFFSET into a row of 4-byte regions.
// Each is `w` for writable, `r` for read-only, or `-` for absent.

#include "../../standin/executor.h"
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int Count, char **Words) {
  constexpr uint64_t Base = 0xabc000;
  std::vector<int> Host(Count - 2, 7);
  std::vector<standin_region> Regions;
  for (size_t I = 0; I < Host.size(); ++I)
    if (char Flag = *Words[I + 2]; Flag != '-')
      Regions.push_back({Base + 4 * I, &Host[I], 4, Flag == 'r'});

  uint64_t Address = Base + std::strtoul(Words[1], nullptr, 0);
  void *Arguments[] = {&Address};
  standin_kernel_call Call = {"bump", {1, 1, 1}, {1, 1, 1}, 0, Arguments, 32};
  void *Job = standin_prepare(&Call);
  // The launch has copied it.
  Address = 0;
  if (!Job || !standin_execute(Job, Regions.data(), Regions.size()))
    return 1;
  for (int Number : Host)
    std::printf("%d ", Number);
}
