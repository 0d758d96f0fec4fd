# CPack makes one tarball, and a .deb for each component of Install.cmake. The
# packages for several LLVM versions then share gpufix-runtime, and no file.

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME gpufix-${llvm})
set(CPACK_PACKAGE_FILE_NAME
  gpufix-${llvm}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "The gpufix developers")
set(CPACK_PACKAGE_CONTACT "The gpufix developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "repairs and tunes LLVM IR for NVIDIA and AMD GPUs")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" "/__pycache__/" "_cache/")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME gpufix-runtime)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
  "The runtime library, the headers, and the CMake and pkg-config files.")
# CPack would write these for the plugin too, and warn that it has no soname.
set(control ${PROJECT_BINARY_DIR}/debian)
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
file(WRITE ${control}/shlibs
  "libgpufix_rt ${PROJECT_VERSION_MAJOR} gpufix-runtime (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)

set(CPACK_DEBIAN_PLUGIN_PACKAGE_NAME gpufix-${llvm})
set(CPACK_DEBIAN_PLUGIN_DESCRIPTION
  "The pass plugin, the command and the simulator for LLVM ${llvm}.")
# dpkg-shlibdeps can miss libLLVM, which it also finds through the run path.
string(JOIN ", " CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS
  "gpufix-runtime (>= ${PROJECT_VERSION})"
  clang-${llvm} libllvm${llvm} lld-${llvm} llvm-${llvm} "python3 (>= 3.11)")
set(CPACK_DEBIAN_PLUGIN_PACKAGE_SUGGESTS "flang-${llvm}, rocm-device-libs")

set(CPACK_DEBIAN_COMPILE_PACKAGE_NAME gpufix-compile-${llvm})
set(CPACK_DEBIAN_COMPILE_DESCRIPTION
  "The library that compiles in process. It holds parts of LLVM and lld ${llvm},
which are under the Apache License 2.0 with LLVM Exceptions.")
set(CPACK_DEBIAN_COMPILE_PACKAGE_DEPENDS "gpufix-runtime (>= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_COMPILE_PACKAGE_SUGGESTS rocm-device-libs)

include(CPack)
