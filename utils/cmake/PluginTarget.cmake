# Defines GPUFix::Plugin for a project that has gpufix as a subdirectory, and
# compiles the Fortran module if this LLVM has flang.

include(${CMAKE_CURRENT_LIST_DIR}/GPUFixCompilers.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  gpufix_check_compilers(problem ${LLVM_VERSION_MAJOR})
  if(problem)
    message(FATAL_ERROR "${problem} LLVM_DIR chooses gpufix's LLVM. For the "
      "runtime alone, set GPUFIX_PLUGIN to OFF.")
  endif()
endif()

set(gpufix_module_dir ${PROJECT_BINARY_DIR}/fortran)
set(gpufix_module "")
find_program(gpufix_flang NAMES flang flang-new
  PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH NO_CACHE)
if(gpufix_flang)
  set(gpufix_module ${gpufix_module_dir}/gpufix.mod)
  set(module_source ${PROJECT_SOURCE_DIR}/runtime/fortran/gpufix.f90)
  file(MAKE_DIRECTORY ${gpufix_module_dir})
  # flang leaves an unchanged module's time alone.
  add_custom_command(OUTPUT ${gpufix_module}
    COMMAND ${gpufix_flang} -fsyntax-only -fopenmp -w ${module_source}
    COMMAND ${CMAKE_COMMAND} -E touch ${gpufix_module}
    DEPENDS ${module_source}
    WORKING_DIRECTORY ${gpufix_module_dir}
    VERBATIM)
endif()

# Ninja holds back a user's compiles for a custom target, but not for a library.
add_custom_target(gpufix_plugin_files ALL DEPENDS ${gpufix_module})
add_dependencies(gpufix_plugin_files gpufix)

add_library(gpufix_plugin INTERFACE)
add_library(GPUFix::Plugin ALIAS gpufix_plugin)
add_dependencies(gpufix_plugin gpufix_plugin_files)
target_include_directories(gpufix_plugin INTERFACE
  ${PROJECT_SOURCE_DIR}/runtime/include)
gpufix_offer_plugin(gpufix_plugin ${LLVM_VERSION_MAJOR}
  $<TARGET_FILE_DIR:gpufix> ${gpufix_module_dir})
