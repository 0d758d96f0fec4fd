# Pairs a project's compilers with plugins: only the clang and flang of one LLVM
# major version can load each. The installed package uses this file too.

# Sets RESULT to why no enabled compiler can load a plugin for one of the LLVM
# versions that follow, or to nothing if one can.
function(gpufix_check_compilers RESULT)
  set(loads FALSE)
  set(others "")
  foreach(language C CXX CUDA HIP Fortran)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(id "${CMAKE_${language}_COMPILER_ID}")
    set(version "${CMAKE_${language}_COMPILER_VERSION}")
    string(REGEX REPLACE "\\..*" "" major "${version}")
    if(id MATCHES "^(Clang|LLVMFlang)$" AND major IN_LIST ARGN)
      set(loads TRUE)
    else()
      list(APPEND others "the ${language} compiler is ${id} ${version}")
    endif()
  endforeach()

  list(JOIN ARGN " or " majors)
  list(JOIN others ", " others)
  if(NOT others)
    set(others "no compiler is enabled")
  elseif(loads)
    # Other compilers may well build the host code, but hardly the kernels.
    set(level STATUS)
    if(others MATCHES "CUDA|HIP")
      set(level WARNING)
    endif()
    message(${level} "GPUFix::Plugin does nothing where ${others}")
  endif()
  set(problem "")
  if(NOT loads)
    string(CONCAT problem
      "GPUFix::Plugin needs clang or flang ${majors}, but ${others}. Choose "
      "that compiler in a new build folder, or build gpufix for your clang.")
  endif()
  set(${RESULT} "${problem}" PARENT_SCOPE)
endfunction()

# Has the users of TARGET load PLUGIN wherever their compiler is from LLVM MAJOR.
# That flang finds the Fortran module in MODULE_DIR, if there is one.
function(gpufix_offer_plugin TARGET MAJOR PLUGIN MODULE_DIR)
  math(EXPR next "${MAJOR} + 1")
  foreach(language C CXX CUDA HIP Fortran)
    set(version "$<${language}_COMPILER_VERSION>")
    string(CONCAT matches "$<AND:"
      "$<COMPILE_LANG_AND_ID:${language},Clang,LLVMFlang>,"
      "$<VERSION_GREATER_EQUAL:${version},${MAJOR}>,"
      "$<VERSION_LESS:${version},${next}>>")
    target_compile_options(${TARGET} INTERFACE
      "$<${matches}:-fpass-plugin=${PLUGIN}>")
    if(language STREQUAL "Fortran" AND IS_DIRECTORY "${MODULE_DIR}")
      target_compile_options(${TARGET} INTERFACE "$<${matches}:-I${MODULE_DIR}>")
    endif()
  endforeach()
endfunction()
