#!/usr/bin/env bash
# FetchContent builds the plugin from a git URL, ahead of its users.
# REQUIRES: git, slow
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

# The repository holds the working tree, so that uncommitted work is tested.
mkdir repository
cp -r "$ROOT"/{CMakeLists.txt,LICENSE,plugin,runtime,utils} repository
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email= commit -qm "Copy the tree"

configure -DREPOSITORY="file://$work/repository"
cmake --build out --target kernel --parallel "$(nproc)"
build_and_run_consumer
