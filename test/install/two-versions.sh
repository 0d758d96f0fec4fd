#!/usr/bin/env bash
# Two real builds share a prefix, and each compiler gets its own plugin.
# REQUIRES: other-build
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

cmake --install "$OTHER_BUILD" --prefix "$work/first"
install_and_move

versions=0
for command in "$prefix"/bin/gpufix-[0-9]*; do
  major=${command##*-}
  "$command" --version | grep "for LLVM $major\."
  "$command" compile tile-copy.ll --arch sm_90 -o out.ptx
  grep cp.async out.ptx
  "$prefix/bin/gpufix-sim-$major" --help | grep -e --kernel
  ((++versions))
done
((versions == 2))
"$prefix/bin/gpufix" --version | grep "for LLVM $major\."

for build in "$BUILD" "$OTHER_BUILD"; do
  llvm_bin=$(sed -n 's/^config.llvm_bin = r"\(.*\)"/\1/p' "$build/test/lit.site.cfg.py")
  configure
  build_and_run_consumer
done
