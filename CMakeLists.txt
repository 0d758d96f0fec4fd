cmake_minimum_required(VERSION 3.21)
project(gpufix VERSION 0.1.0 LANGUAGES C CXX)

option(GPUFIX_WERROR "Treat compiler warnings as errors" OFF)
option(GPUFIX_ASSERTIONS "Keep the assertions in LLVM's headers" OFF)
option(GPUFIX_SANITIZE "Build with ASan and UBSan; needs clang" OFF)
option(GPUFIX_UNITY "Compile each folder of C++ as one file" OFF)
option(GPUFIX_TESTS "Configure the lit suites" ${PROJECT_IS_TOP_LEVEL})
option(GPUFIX_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(GPUFIX_COMPILE "Build libgpufix_compile, if lld's libraries are there"
  ${PROJECT_IS_TOP_LEVEL})
option(GPUFIX_PLUGIN "Build more than the runtime; needs LLVM" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra
  $<$<BOOL:${GPUFIX_WERROR}>:-Werror>
  $<$<BOOL:${GPUFIX_ASSERTIONS}>:-UNDEBUG>)
# Assertions and debug info name files relative to the checkout.
add_compile_options(
  "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=."
  "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")

if(GPUFIX_SANITIZE)
  # opt and clang are not instrumented, so the tests preload the shared runtime.
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER}
      -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE GPUFIX_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
    -gline-tables-only)
  add_link_options(-fsanitize=address,undefined -shared-libsan)
endif()

find_program(GPUFIX_CCACHE ccache)
if(GPUFIX_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${GPUFIX_CCACHE})
  # Otherwise no cached precompiled header outlives a fresh checkout.
  add_compile_options(
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

add_subdirectory(runtime)

if(GPUFIX_PLUGIN)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # Prefer the LLVM of the clang that will load the plugin.
    foreach(language C CXX Fortran HIP CUDA)
      if(CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$")
        file(REAL_PATH ${CMAKE_${language}_COMPILER} compiler)
        cmake_path(SET llvm_root NORMALIZE ${compiler}/../..)
        list(PREPEND CMAKE_PREFIX_PATH ${llvm_root})
      endif()
    endforeach()
  endif()
  include(utils/cmake/LLVMHeaders.cmake)
  include(utils/cmake/PluginTarget.cmake)
  include(utils/cmake/Unity.cmake)
  add_subdirectory(runtime/device)
  add_subdirectory(plugin)
  add_subdirectory(utils/command)
  if(GPUFIX_COMPILE)
    add_subdirectory(utils/compile)
  endif()
  if(PROJECT_IS_TOP_LEVEL OR GPUFIX_TESTS)
    add_subdirectory(utils/bench)
    add_subdirectory(utils/sim)
  endif()
  if(GPUFIX_TESTS)
    add_subdirectory(test)
  endif()
endif()

if(GPUFIX_INSTALL)
  include(GNUInstallDirs)
  include(utils/cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL AND GPUFIX_PLUGIN)
    include(utils/cmake/Packages.cmake)
  endif()
endif()
