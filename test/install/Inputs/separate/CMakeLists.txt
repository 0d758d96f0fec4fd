cmake_minimum_required(VERSION 3.21)
project(separate CXX ${GPU_LANGUAGE})

if(CHECKOUT)
  add_subdirectory(${CHECKOUT} gpufix)
else()
  find_package(GPUFix 0.1 REQUIRED)
endif()

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_subdirectory(library)
add_executable(app main.cpp kernel.cu)
set_source_files_properties(kernel.cu PROPERTIES LANGUAGE ${GPU_LANGUAGE})
# CMake itself repeats static libraries that depend on one another.
target_link_libraries(app PRIVATE library m library)

# CMake finds this file in the build folder.
file(WRITE ${PROJECT_BINARY_DIR}/host.cpp "void launch() {}\n")
add_executable(host-only main.cpp host.cpp)
target_link_libraries(host-only PRIVATE GPUFix::Plugin)
