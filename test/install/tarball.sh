#!/usr/bin/env bash
# The tarball works wherever it is unpacked.
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$work/packages"
prefix=$work/unpacked
mkdir "$prefix"
tar -xf packages/"gpufix-$major"-*.tar.gz -C "$prefix" --strip-components=1
rm -r packages
check_package
