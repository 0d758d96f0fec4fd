#!/usr/bin/env bash
# gcc is never handed the plugin, and a project with only gcc is told why.
# REQUIRES: g++
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

install_and_move
gcc=(-DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++)
message="needs clang or flang $major, but the C compiler is GNU"
fails_with "$message" configure "${gcc[@]}"
fails_with "$message" configure "${gcc[@]}" -DCHECKOUT="$ROOT" \
  -DLLVM_DIR="$(llvm-config --cmakedir)"

configure -DCMAKE_CXX_COMPILER=g++ | grep "does nothing where the CXX compiler is GNU"
ninja -C out -t commands kernel | not grep -e -fpass-plugin
ninja -C out -t commands app | grep -e -fpass-plugin

configure "${gcc[@]}" -DCHECKOUT="$ROOT" -DGPUFIX_PLUGIN=OFF
cmake --build out
out/runtime-only
