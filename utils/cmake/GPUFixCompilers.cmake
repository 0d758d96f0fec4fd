# Pairs a project's compilers with plugins: only the clang and flang of one LLVM
# major version can load each. The installed package uses this file too.

include("${CMAKE_CURRENT_LIST_DIR}/GPUFixDeviceLink.cmake")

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

# Sets RESULT to a generator expression for whether STEP, which is COMPILE or
# LINK, is run by LANGUAGE's compiler, and that is from LLVM MAJOR.
function(gpufix_compiler_matches RESULT STEP LANGUAGE MAJOR)
  math(EXPR next "${MAJOR} + 1")
  set(version "$<${LANGUAGE}_COMPILER_VERSION>")
  string(CONCAT matches "$<AND:"
    "$<${STEP}_LANG_AND_ID:${LANGUAGE},Clang,LLVMFlang>,"
    "$<VERSION_GREATER_EQUAL:${version},${MAJOR}>,"
    "$<VERSION_LESS:${version},${next}>>")
  set(${RESULT} "${matches}" PARENT_SCOPE)
endfunction()

# Has the users of TARGET load the plugin in HOME wherever their compiler is from
# LLVM MAJOR. That flang finds the Fortran module in MODULE_DIR, if there is one.
function(gpufix_offer_plugin TARGET MAJOR HOME MODULE_DIR)
  set(plugin "${HOME}/libgpufix.so")
  gpufix_offer_to_links(${MAJOR} "${plugin}")
  foreach(language C CXX CUDA HIP Fortran)
    # The programs there take the plugin into OpenMP's device link.
    set(steps "-B${HOME}/gpufix_command/steps/clang")
    if(language STREQUAL "Fortran")
      set(steps "-B${HOME}/gpufix_command/steps/flang")
    endif()
    gpufix_compiler_matches(matches LINK ${language} ${MAJOR})
    target_link_options(${TARGET} INTERFACE "$<${matches}:${steps}>")

    gpufix_compiler_matches(matches COMPILE ${language} ${MAJOR})
    target_compile_options(${TARGET} INTERFACE
      "$<${matches}:-fpass-plugin=${plugin}>" "$<${matches}:${steps}>")
    if(language STREQUAL "Fortran" AND IS_DIRECTORY "${MODULE_DIR}")
      target_compile_options(${TARGET} INTERFACE "$<${matches}:-I${MODULE_DIR}>")
    endif()
  endforeach()
endfunction()
