#!/usr/bin/env bash
# Other LLVM versions, here stand-ins, can share the prefix.
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

cmake --install "$BUILD" --prefix "$work/plugin" --component plugin
(cd plugin && find . ! -type d) | not grep -vE -- "-$major(/|\.pc$|$)"
cmake --install "$BUILD" --prefix "$work/runtime" --component runtime
not grep -rIE "(llvm|LLVM|gpufix)[- ]$major" runtime
fails_with "install gpufix for your LLVM" runtime/bin/gpufix --version

install_and_move
home=$(installed "llvm-$major")
for other in 11 99; do
  mkdir "${home%-*}-$other"
  touch "${home%-*}-$other/libgpufix.so"
  printf '#!/bin/sh\necho for LLVM %s\n' $other >"$prefix/bin/gpufix-$other"
  chmod +x "$prefix/bin/gpufix-$other"
done
"$prefix/bin/gpufix" --version | grep "for LLVM 99"
"$prefix/bin/gpufix-$major" --version | grep "for LLVM $major"

configure -DCOMPONENTS=Plugin
build_and_run_consumer
not grep -E 'llvm-(11|99)/libgpufix' out/build.ninja
