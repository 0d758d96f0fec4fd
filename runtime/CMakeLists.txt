find_package(Threads REQUIRED)

# The GPU driver is opened at run time, so nothing here needs a toolkit.
add_library(gpufix_rt SHARED compat.c cuda.c registry.c status.c)
target_include_directories(gpufix_rt PUBLIC include)
target_compile_definitions(gpufix_rt PRIVATE _GNU_SOURCE)
target_link_libraries(gpufix_rt PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
