# Writes the command to FILE. LIB_DIR, relative to the folder that the command
# ends up in, holds the plugin and this folder's modules, as gpufix_command.
function(gpufix_configure_command FILE LIB_DIR)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpufix.in ${FILE} @ONLY)
endfunction()

gpufix_configure_command(${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpufix ../lib)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}
  ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpufix_command SYMBOLIC)
