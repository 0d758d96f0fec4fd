# A stand-in for the CUDA driver, under the name that the runtime opens.
add_library(standin_cuda SHARED Inputs/standin_cuda.c)
set_target_properties(standin_cuda PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/standin)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(gpufix-lit.in ${PROJECT_BINARY_DIR}/bin/gpufix-lit @ONLY)
