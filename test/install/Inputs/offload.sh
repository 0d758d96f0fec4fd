# shellcheck shell=bash
# Adds what the tests of device links need to common.sh.
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"
inputs=$ROOT/test/install/Inputs
install_and_move

# Configures one of the projects in the folder out, and keeps earlier settings.
set_up() {
  cmake -S "$inputs/$1" -B out -G Ninja -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
}

# Writes the symbols of the device image in a program's section to `symbols`.
read_image() {
  llvm-objcopy --dump-section "$2=section" "$1" /dev/null
  start=$(LC_ALL=C grep -abo $'\177ELF' section | sed -n '1s/:.*//p')
  tail -c "+$((start + 1))" section >image
  llvm-readelf --symbols image | sed -n '/\.symtab/,$p' >symbols
}

# The project `separate` has its kernel, and one copy of each variable.
check_separate() {
  read_image out/app "$1"
  grep -E 'FUNC .* split$' symbols
  test "$(grep -cE 'OBJECT .* Words$' symbols)" = 1
  test "$(grep -cE 'OBJECT .*strtok.rest' symbols)" = 1
  not grep -E 'UND +(__gpufix|strtok|next_word|Words)' symbols
}

# Only a link that loads the plugin can mind its options.
check_link_loads_plugin() {
  rm "out/$1"
  GPUFIX_OPTIONS=no-such-option fails_with no-such-option ninja -C out "$1"
}

# Builds the project `openmp` with these settings, for each CHIP:TYPE in $builds.
# Its sine needs the plugin.
check_openmp() {
  for build in ${builds:?}; do
    set_up openmp -DCHIP="${build%:*}" -DCMAKE_BUILD_TYPE="${build#*:}" "$@"
    ninja -C out -j1
    read_image out/app .llvm.offloading
    grep -E 'FUNC .* __omp_offloading_' symbols
    test "$(grep -cE 'OBJECT .*[ E]scale$' symbols)" = 1
    not grep -E 'UND +(sin|__kmpc|.*wave)' symbols
    check_link_loads_plugin app
  done
}
