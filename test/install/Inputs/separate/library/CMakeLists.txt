add_library(library STATIC library.cu)
set_source_files_properties(library.cu PROPERTIES LANGUAGE ${GPU_LANGUAGE})
target_compile_options(library PUBLIC $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)
target_link_libraries(library PUBLIC GPUFix::Plugin)
