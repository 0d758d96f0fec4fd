#!/usr/bin/env bash
# find_package gives targets that carry all that a project needs.
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

install_and_move
configure
build_and_run_consumer
not grep -F -e "$ROOT/" -e "$BUILD" out/build.ninja

# Without a plugin for this clang, there is still the runtime.
home=$(installed "llvm-$major")
mv "$home" "${home%-*}-11"
fails_with "needs clang or flang 11, but the C compiler is Clang $major." configure
fails_with "needs clang or flang 11" configure -DCOMPONENTS=Plugin
rm -r "${home%-*}-11"
fails_with "holds no plugin" configure
configure -DCOMPONENTS=Runtime
cmake --build out
out/runtime-only
