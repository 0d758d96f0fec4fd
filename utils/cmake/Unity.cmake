# With GPUFIX_UNITY, compiles each folder of TARGET's sources as one file. Fixed-size
# batches would change which files meet whenever one is added.
function(gpufix_unite_folders TARGET)
  set_target_properties(${TARGET} PROPERTIES
    UNITY_BUILD ${GPUFIX_UNITY}
    UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${TARGET} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
