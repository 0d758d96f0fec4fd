#!/usr/bin/env bash
# flang finds the compiled module, and the installed source makes another.
# REQUIRES: flang
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

install_and_move
configure -DCMAKE_Fortran_COMPILER="$llvm_bin/flang"
cmake --build out --target app-fortran
out/app-fortran

flang -fsyntax-only "$prefix/include/gpufix/gpufix.f90"
flang -fsyntax-only consumer/app.f90
