#!/usr/bin/env bash
# pkg-config gives the flags for the shared and the static runtime.
# REQUIRES: pkg-config
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

install_and_move
# pkgconf escapes each byte of an accent, which only a shell undoes.
mv "$prefix" "new home"
prefix="$work/new home"
PKG_CONFIG_PATH=$(installed pkgconfig)
export PKG_CONFIG_PATH

pkg-config --cflags --libs "gpufix-$major" >flags
clang consumer/app.c @flags -o app
llvm-readelf -d app | grep -F '[libgpufix_rt.so.0]'
LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./app

pkg-config --cflags --libs gpufix >flags
not grep -e -fpass-plugin flags
clang consumer/runtime-only.c @flags -o app

pkg-config --static --cflags --libs "gpufix-$major" |
  sed 's/-lgpufix_rt/-l:libgpufix_rt.a/' >flags
clang consumer/app.c @flags -o app
rm -r "$prefix"
./app
