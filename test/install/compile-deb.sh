#!/usr/bin/env bash
# The compile library has a .deb of its own, which needs no LLVM.
# REQUIRES: slow, compile-library, debian-llvm, dpkg-shlibdeps, file
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$work/packages"
dpkg-deb --field packages/"gpufix-compile-$major"_*.deb Depends >depends
grep 'gpufix-runtime.*libzstd1' depends
not grep llvm depends
dpkg-deb --extract packages/"gpufix-compile-$major"_*.deb root
dpkg-deb --extract packages/gpufix-runtime_*.deb root
configure -DCMAKE_PREFIX_PATH="$work/root/usr" -DCOMPONENTS=Compile
cmake --build out
out/compile
