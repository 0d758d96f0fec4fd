#!/usr/bin/env bash
# The .debs state what they need, and work when unpacked.
# REQUIRES: debian-llvm, dpkg-shlibdeps, file
# RUN: %script %s
# shellcheck source=test/install/Inputs/common.sh
source "$ROOT/test/install/Inputs/common.sh"

# The compile library takes long to compress.
cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$work/packages" \
  -D CPACK_COMPONENTS_ALL="plugin;runtime"
mv packages/"gpufix-$major"_*.deb plugin.deb
mv packages/gpufix-runtime_*.deb runtime.deb
rm -r packages

dpkg-deb --field plugin.deb Depends | tr , '\n' | awk '{print $1}' >depends
for package in gpufix-runtime {clang,lld,llvm}-"$major" "libllvm$major" libstdc++6 python3; do
  grep -Fx "$package" depends
done
dpkg-deb --field runtime.deb Depends | grep -Ex 'libc6 \([^,]*\)'
dpkg-deb --ctrl-tarfile runtime.deb | tar -xO ./triggers | grep ldconfig

# No file can be in the package for another LLVM too.
dpkg-deb --fsys-tarfile plugin.deb | tar -t | grep -v '/$' |
  not grep -vE -- "-$major(/|\.pc$|$)"

dpkg-deb --extract plugin.deb root
dpkg-deb --extract runtime.deb root
prefix=$work/root/usr
check_package

# Debian's /lib is a link, and CMake may come upon the package through it.
ln -s usr/lib root/lib
configure -DCMAKE_PREFIX_PATH="$work/root"
build_and_run_consumer
