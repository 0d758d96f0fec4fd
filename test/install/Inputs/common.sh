# shellcheck shell=bash
# Starts a test in a folder outside the checkout, with a copy of the consumer
# project, and with nothing of the build tree on the path.
set -euxo pipefail
: "${ROOT:?}" "${BUILD:?}" "${LLVM_BIN:?}"

PATH=${PATH#"$BUILD/bin:"}
llvm_bin=$LLVM_BIN
unset LLVM_BIN
major=$("$llvm_bin/llvm-config" --version | cut -d. -f1)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$ROOT/test/install/Inputs/consumer" "$ROOT/docs/examples/tile-copy.ll" .

# Installs, moves the tree to a path with a space and an accent, and sets prefix.
install_and_move() {
  cmake --install "$BUILD" --prefix "$work/first"
  prefix="$work/new café"
  mv first "$prefix"
}

# Prints the path of the prefix's file or folder with this name.
installed() { find "$prefix" -name "$1" | grep .; }

# Runs a command that must fail, and looks for a text in what it prints, however
# its lines are wrapped.
fails_with() {
  if "${@:2}" >failure.log 2>&1; then return 1; fi
  tr -s '\n ' ' ' <failure.log | grep -F -- "$1"
}

# Configures the consumer in the folder out, for the matching clang.
configure() {
  rm -rf out
  cmake -S consumer -B out -G Ninja -DCMAKE_PREFIX_PATH="${prefix:-}" \
    -DCMAKE_C_COMPILER="$llvm_bin/clang" -DCMAKE_CXX_COMPILER="$llvm_bin/clang++" "$@"
}

build_and_run_consumer() {
  cmake --build out
  out/app
  out/app-static
  llvm-readelf -d out/app | grep -F '[libgpufix_rt.so.0]'
  llvm-readelf -d out/app-static | not grep gpufix_rt
  grep -F '%tid.x' out/CMakeFiles/kernel.dir/kernel.cpp.o
}

check_names_no_checkout() {
  not grep -rlF -e "$ROOT/" -e "$BUILD" -e "$work" "$prefix"
  find "$prefix" -type l \( -lname '/*' -o -xtype l \) | not grep .
}

check_commands() {
  for suffix in "" "-$major"; do
    "$prefix/bin/gpufix$suffix" --version | grep "for LLVM $major\."
    "$prefix/bin/gpufix$suffix" flags clang | grep -F "$(installed libgpufix.so)"
    "$prefix/bin/gpufix$suffix" compile tile-copy.ll --arch sm_90 -o out.ptx
    grep cp.async out.ptx
    "$prefix/bin/gpufix-sim$suffix" --help | grep -e --kernel
  done
}

# Everything that a user does with an unpacked package.
check_package() {
  check_names_no_checkout
  check_commands
  configure -DCMAKE_BUILD_TYPE=Release
  build_and_run_consumer
}
