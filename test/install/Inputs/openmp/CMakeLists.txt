cmake_minimum_required(VERSION 3.21)
project(openmp ${LANGUAGE})
find_package(GPUFix 0.1 REQUIRED)

set(offload -fopenmp --offload-arch=${CHIP} -nogpulib ${EXTRA})
add_library(library STATIC library.${SUFFIX})
target_compile_options(library PUBLIC ${offload})
target_link_options(library PUBLIC ${offload})
target_link_libraries(library PUBLIC GPUFix::Plugin ${OPENMP_RUNTIME} m)

add_executable(app main.${SUFFIX})
target_link_libraries(app PRIVATE library)
