#!/usr/bin/env bash
# CMake and pkg-config find the compile library, which needs no plugin.
# REQUIRES: compile-library, pkg-config
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

prefix=$work/prefix
cmake --install "$BUILD" --prefix "$prefix" --component runtime
fails_with "holds no compile library" configure -DCOMPONENTS=Compile
cmake --install "$BUILD" --prefix "$prefix" --component compile
grep 'LLVM Exceptions' "$prefix/share/doc/gpufix-compile-$major/copyright"
grep 'BSD 2-Clause' "$prefix/share/doc/gpufix-compile-$major/llvm/xxhash.h"
configure -DCOMPONENTS=Compile
cmake --build out
out/compile

PKG_CONFIG_PATH=$(installed pkgconfig) pkg-config --cflags --libs "gpufix-compile-$major" >flags
clang consumer/compile.c @flags -o app
./app
