// With the toolkit's own headers, from source to a cubin in one command.
// REQUIRES: ptxas, cuda-headers
// DEFINE: %{compile} = clang++ %with_plugin --cuda-path=%cuda_path -isystem %cuda_path/include/cccl \
// DEFINE:   -Wno-unknown-cuda-version --offload-arch=sm_90 --cuda-device-only -Xcuda-ptxas -v -c %s -o %t
// RUN: %{compile} -O0 -g 2>&1 | FileCheck %s --check-prefix=BUILT
// RUN: %{compile} -O3 2>&1 | FileCheck %s --check-prefixes=BUILT,TUNED

// BUILT: Compiling entry function 'blur'
// TUNED-NOT: {{[1-9][0-9]*}} bytes stack frame

#include "Inputs/blur.h"
