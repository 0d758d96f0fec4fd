cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(GPUFix GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(GPUFix)
elseif(CHECKOUT)
  add_subdirectory(${CHECKOUT} gpufix)
else()
  find_package(GPUFix 0.1 REQUIRED ${COMPONENTS})
endif()

add_executable(runtime-only runtime-only.c)
target_link_libraries(runtime-only GPUFix::Runtime)
if(TARGET GPUFix::Compile)
  add_executable(compile compile.c)
  target_link_libraries(compile GPUFix::Compile)
endif()
if(NOT TARGET GPUFix::Plugin)
  return()
endif()

add_executable(app app.c)
target_link_libraries(app GPUFix::Plugin GPUFix::Runtime)
add_executable(app-static app.c)
target_link_libraries(app-static GPUFix::Plugin GPUFix::RuntimeStatic)

# The object file is PTX, which takes no CUDA Toolkit.
add_library(kernel OBJECT kernel.cpp)
target_link_libraries(kernel GPUFix::Plugin)
target_compile_options(kernel PRIVATE --target=nvptx64-nvidia-cuda -march=sm_80
  --cuda-feature=+ptx80
  -ffreestanding -S -w)

# A language may be enabled after the package is found.
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(app-fortran app.f90)
  target_link_libraries(app-fortran GPUFix::Plugin GPUFix::Runtime)
endif()
