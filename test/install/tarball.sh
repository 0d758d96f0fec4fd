#!/usr/bin/env bash
# The tarball works wherever it is unpacked.
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

# The compile library takes long to compress.
cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$work/packages" \
  -D CPACK_INSTALL_CMAKE_PROJECTS="$BUILD;gpufix;plugin;/;$BUILD;gpufix;runtime;/"
prefix=$work/unpacked
mkdir "$prefix"
tar -xf packages/"gpufix-$major"-*.tar.gz -C "$prefix" --strip-components=1
rm -r packages
check_package
