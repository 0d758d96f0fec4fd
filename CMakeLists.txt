cmake_minimum_required(VERSION 3.21)
project(gpufix VERSION 0.1.0 LANGUAGES C CXX)

option(GPUFIX_WERROR "Treat compiler warnings as errors" OFF)
option(GPUFIX_ASSERTIONS "Keep the assertions in LLVM's headers" OFF)
option(GPUFIX_SANITIZE "Build with ASan and UBSan; needs clang" OFF)
option(GPUFIX_TESTS "Configure the lit suites" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra
  $<$<BOOL:${GPUFIX_WERROR}>:-Werror>
  $<$<BOOL:${GPUFIX_ASSERTIONS}>:-UNDEBUG>)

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

include(utils/cmake/LLVMHeaders.cmake)

add_subdirectory(plugin)
add_subdirectory(runtime)
add_subdirectory(utils/bench)
add_subdirectory(utils/command)
add_subdirectory(utils/sim)
if(GPUFIX_TESTS)
  add_subdirectory(test)
endif()
