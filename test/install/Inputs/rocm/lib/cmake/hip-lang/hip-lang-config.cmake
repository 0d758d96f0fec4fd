# What CMake's HIP language needs from ROCm. Debian 12's own file adds
# `-isystem /usr/include`, after which the C++ headers cannot find C's.
add_library(hip-runtime INTERFACE IMPORTED)
target_link_libraries(hip-runtime INTERFACE amdhip64)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-runtime)
