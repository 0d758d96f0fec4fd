find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)

# The GPU driver is opened at run time, so nothing here needs a toolkit.
add_library(gpufix_rt SHARED ${sources})
target_include_directories(gpufix_rt PUBLIC include)
target_compile_definitions(gpufix_rt PRIVATE _GNU_SOURCE)
target_link_libraries(gpufix_rt PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The tables describe what the driver holds, and that outlives a dlclose.
target_link_options(gpufix_rt PRIVATE LINKER:-z,nodelete)
