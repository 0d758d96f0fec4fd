add_executable(gpufix-bench-runtime runtime.c)
target_compile_definitions(gpufix-bench-runtime PRIVATE _GNU_SOURCE)
target_link_libraries(gpufix-bench-runtime PRIVATE gpufix_rt ${CMAKE_DL_LIBS})
