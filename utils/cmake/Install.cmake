# The installed tree has three components. Every path in `plugin` and `compile`
# holds the LLVM version and nothing in `runtime` depends on it, so versions can
# share a prefix. Files find one another by relative paths, so the prefix can move.

include(CMakePackageConfigHelpers)
set(staged ${PROJECT_BINARY_DIR}/to-install)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/GPUFix)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
install(TARGETS gpufix_rt gpufix_rt_static EXPORT GPUFixTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY runtime/include/gpufix TYPE INCLUDE)
install(FILES runtime/fortran/gpufix.f90
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpufix)
install(FILES LICENSE RENAME copyright
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gpufix-runtime)
foreach(name gpufix gpufix-sim)
  install(PROGRAMS utils/command/newest-version TYPE BIN RENAME ${name})
endforeach()

configure_package_config_file(utils/cmake/GPUFixConfig.cmake.in
  ${staged}/GPUFixConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${staged}/GPUFixConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(EXPORT GPUFixTargets NAMESPACE GPUFix:: DESTINATION ${package_dir})
install(FILES
  ${staged}/GPUFixConfig.cmake
  ${staged}/GPUFixConfigVersion.cmake
  utils/cmake/GPUFixCompilers.cmake
  utils/cmake/GPUFixDeviceLink.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(utils/cmake/runtime.pc.in ${staged}/gpufix.pc @ONLY)
install(FILES ${staged}/gpufix.pc DESTINATION ${pkgconfig_dir})

if(NOT GPUFIX_PLUGIN)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME plugin)
set(versioned gpufix-${LLVM_VERSION_MAJOR})
set(lib_to_home gpufix/llvm-${LLVM_VERSION_MAJOR})
set(home ${CMAKE_INSTALL_LIBDIR}/${lib_to_home})
file(RELATIVE_PATH bin_to_home
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/${lib_to_home})

install(TARGETS gpufix DESTINATION ${home})
if(gpufix_module)
  install(FILES ${gpufix_module} DESTINATION ${home}/fortran)
endif()
install(FILES LICENSE RENAME copyright
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${versioned})

configure_file(utils/cmake/plugin.pc.in ${staged}/${versioned}.pc @ONLY)
install(FILES ${staged}/${versioned}.pc DESTINATION ${pkgconfig_dir})

gpufix_configure_command(${staged}/${versioned} ${bin_to_home})
install(PROGRAMS ${staged}/${versioned} TYPE BIN)
install(DIRECTORY utils/command/ DESTINATION ${home}/gpufix_command
  FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(DIRECTORY utils/command/steps DESTINATION ${home}/gpufix_command
  USE_SOURCE_PERMISSIONS)

if(TARGET gpufix-sim)
  set_target_properties(gpufix-sim PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  install(TARGETS gpufix-sim DESTINATION ${home})
  set(link ${staged}/gpufix-sim-${LLVM_VERSION_MAJOR})
  file(CREATE_LINK ${bin_to_home}/gpufix-sim ${link} SYMBOLIC)
  install(FILES ${link} TYPE BIN)
endif()

if(TARGET gpufix_compile)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME compile)
  set(versioned gpufix-compile-${LLVM_VERSION_MAJOR})
  install(TARGETS gpufix_compile DESTINATION ${home})
  set(doc ${CMAKE_INSTALL_DATAROOTDIR}/doc/${versioned})
  install(FILES LICENSE RENAME copyright DESTINATION ${doc})
  # LLVM's licence is ours, but a few of its parts have notices of their own.
  foreach(notice Support/ConvertUTF.h Support/xxhash.h Support/LICENSE.TXT)
    install(FILES ${LLVM_INCLUDE_DIR}/llvm/${notice} DESTINATION ${doc}/llvm OPTIONAL)
  endforeach()
  install(FILES ${LLVM_INSTALL_PREFIX}/../../share/doc/llvm-${LLVM_VERSION_MAJOR}-dev/copyright
    DESTINATION ${doc}/llvm OPTIONAL)
  configure_file(utils/cmake/compile.pc.in ${staged}/${versioned}.pc @ONLY)
  install(FILES ${staged}/${versioned}.pc DESTINATION ${pkgconfig_dir})
endif()
