#!/usr/bin/env bash
# CUDA_SEPARABLE_COMPILATION links, even where g++ compiles the host's files.
# REQUIRES: cuda-toolkit, g++, llvm-22+
# RUN: env TOOLKIT=%cuda_path %script %s
# shellcheck source=test/install/Inputs/offload.sh
source "$ROOT/test/install/Inputs/offload.sh"

# CMake 3.25 would try the compiler only on chips that CUDA 13 has dropped.
flags="-isystem $TOOLKIT/include/cccl -Wno-unknown-cuda-version"
set_up separate -DGPU_LANGUAGE=CUDA -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_CUDA_COMPILER="$llvm_bin/clang++" -DCUDAToolkit_ROOT="$TOOLKIT" \
  -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_FLAGS="$flags" \
  -DCMAKE_CUDA_COMPILER_ID_TEST_FLAGS_FIRST="--cuda-path=$TOOLKIT --offload-arch=sm_80"
ninja -C out -j1
check_separate .nv_fatbin
out/host-only
ninja -C out -t commands host-only | not grep clang

set_up separate -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CUDA_FLAGS="$flags -foffload-lto"
ninja -C out -j1 app
check_separate .nv_fatbin
check_link_loads_plugin app
