// The link step loads the plugin: only there is the bad option in force.
// DEFINE: %{bad} = not env GPUFIX_OPTIONS=fast
// RUN: gpufix flags clang --lto > %t.lto
// RUN: echo 'int main(void) {}' | clang @%t.lto -w -O2 -xc -c - -o %t.o
// RUN: clang @%t.lto -O2 %t.o -o %t
// RUN: %{bad} clang @%t.lto -O2 %t.o -o %t 2>&1 | FileCheck %s
// CHECK: lld: error: {{.*}}unknown option 'fast'

// RUN: gpufix flags clang --offload > %t.offload
// RUN: %hip @%t.offload -w --offload-arch=gfx942 -O2 -c %s -o %t.hsaco
// RUN: %hip @%t.offload --offload-arch=gfx942 -c %s -### 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HIP
// HIP: lld"{{.*}} "--load-pass-plugin={{.*}}libgpufix.so"

// RUN: gpufix flags clang --offload --arch sm_90 \
// RUN:   | FileCheck %s --check-prefix=NVIDIA
// NVIDIA: linker-nvptx64-nvidia-cuda {{'?}}--plugin-opt=--load-pass-plugin=

#include "device.h"

GLOBAL void k(int *Out) { *Out = __gpufix_thread_id(0); }
