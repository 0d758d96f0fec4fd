#!/usr/bin/env bash
# A Fortran program with target regions links with the plugin, for both vendors.
# REQUIRES: openmp-runtime, ptxas, libdevice, ocml, flang, llvm-22+
# RUN: %script %s %openmp_runtime
# shellcheck source=test/install/Inputs/offload.sh
source "$ROOT/test/install/Inputs/offload.sh"

builds="sm_80:Debug gfx942:Release"
check_openmp -DLANGUAGE=Fortran -DSUFFIX=f90 -DCMAKE_Fortran_COMPILER="$llvm_bin/flang" \
  -DOPENMP_RUNTIME="$(IFS=';' && echo "$*")"
