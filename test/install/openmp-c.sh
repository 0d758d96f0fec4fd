#!/usr/bin/env bash
# A C program with target regions links with the plugin, for both vendors.
# REQUIRES: openmp-runtime, ptxas, libdevice, ocml, !llvm-20+
# ptxas takes seconds over the unoptimized runtime.
# RUN: %if slow %{ env MORE=sm_80:Debug %} %script %s %openmp_runtime
# shellcheck source=test/install/Inputs/offload.sh
source "$ROOT/test/install/Inputs/offload.sh"

builds="sm_80:Release gfx942:Debug ${MORE-}"
check_openmp -DLANGUAGE=C -DSUFFIX=c -DCMAKE_C_COMPILER="$llvm_bin/clang" \
  -DEXTRA=-foffload-lto -DOPENMP_RUNTIME="$(IFS=';' && echo "$*")"
