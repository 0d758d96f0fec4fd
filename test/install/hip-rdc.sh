#!/usr/bin/env bash
# HIP's -fgpu-rdc links with the plugin, from a package and, as a slow test, from
# a subproject.
# REQUIRES: hip-headers, llvm-22+
# RUN: %script %s %if slow %{ subproject %}
# shellcheck source=test/install/Inputs/offload.sh
source "$ROOT/test/install/Inputs/offload.sh"

set_up separate -DGPU_LANGUAGE=HIP -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_C_COMPILER="$llvm_bin/clang" -DCMAKE_{CXX,HIP}_COMPILER="$llvm_bin/clang++" \
  -DCMAKE_HIP_COMPILER_ROCM_ROOT="$inputs/rocm" -DCMAKE_HIP_ARCHITECTURES=gfx90a \
  -DCMAKE_HIP_FLAGS="--rocm-path=/usr -D__AMDGCN_WAVEFRONT_SIZE=64 -nogpulib"
ninja -C out -j1
check_separate .hip_fatbin
check_link_loads_plugin app
out/host-only
ninja -C out -t commands host-only | not grep -e -fgpu-rdc
[[ ${1-} == subproject ]] || exit 0

# The finished plugin takes the place of the one that the subproject would build.
set_up separate -DCMAKE_BUILD_TYPE=Release -DCHECKOUT="$ROOT"
ln -s "$BUILD/lib/libgpufix.so" out/gpufix/lib
ninja -C out -t commands app | grep -E 'CMakeFiles/(app|library)\.dir' >steps
grep -F -e "--load-pass-plugin=$work/out/gpufix/lib/libgpufix.so" steps
(cd out && bash -e ../steps)
check_separate .hip_fatbin
