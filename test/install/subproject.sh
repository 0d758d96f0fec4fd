#!/usr/bin/env bash
# As a subproject, gpufix adds little and leaves the parent's settings alone.
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

configure -DCHECKOUT="$ROOT"
grep -x 'CMAKE_BUILD_TYPE:STRING=' out/CMakeCache.txt
ninja -C out -t targets all | not grep -E 'gpufix[-_](sim|bench)|standin'
test ! -e out/CPackConfig.cmake
cmake --install out --prefix "$work/parent"
test ! -e parent

# The plugin is linked before a file that loads it is compiled.
ninja -C out -t commands CMakeFiles/app.dir/app.c.o | grep -e '-o gpufix/lib/libgpufix.so'
