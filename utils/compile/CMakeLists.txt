# The library holds a hidden copy of LLVM and lld. With a shared libLLVM, the
# options and the error handlers would be the host's too.

find_path(lld_headers lld/Common/Driver.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a
  ${LLVM_LIBRARY_DIR}/liblldCommon.a ${LLVM_LIBRARY_DIR}/liblldELF.a)
set(compression "")
if(LLVM_ENABLE_ZLIB)
  find_library(GPUFIX_ZLIB z HINTS ${LLVM_LIBRARY_DIR})
  list(APPEND compression ${GPUFIX_ZLIB})
endif()
if(LLVM_ENABLE_ZSTD)
  find_library(GPUFIX_ZSTD zstd HINTS ${LLVM_LIBRARY_DIR})
  list(APPEND compression ${GPUFIX_ZSTD})
endif()
if(NOT lld_headers OR NOT archives MATCHES "libLLVMCore" OR NOT archives MATCHES "liblldELF"
    OR compression MATCHES "NOTFOUND")
  message(STATUS "Leaving out libgpufix_compile, which needs lld's headers, the static "
    "libraries of LLVM and lld, zlib and zstd")
  return()
endif()

# lld registers every back end and Polly. Empty functions keep their code out.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused AMDGPU NVPTX)
set(stubs "void _Z18getPollyPluginInfov(void) { __builtin_trap(); }\n")
foreach(target IN LISTS unused)
  foreach(part Target TargetInfo TargetMC AsmParser AsmPrinter)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT left_out.c CONTENT "${stubs}")

# The plugin's objects and not its archive, whose weak references load nothing.
set(sources Compile.cpp Guard.cpp Link.cpp Stage.cpp)
add_library(gpufix_compile SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/left_out.c
  $<TARGET_OBJECTS:gpufix_passes>)
add_library(GPUFix::Compile ALIAS gpufix_compile)
set_target_properties(gpufix_compile PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fexceptions)
target_include_directories(gpufix_compile
  PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include
  PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
target_link_libraries(gpufix_compile PRIVATE gpufix_llvm_headers gpufix_routines
  -Wl,--start-group ${archives} -Wl,--end-group ${compression} pthread ${CMAKE_DL_LIBS})

# Guard.cpp and Link.cpp stand in for these.
set(wrapped exit _ZN4llvm4errsEv _ZN4llvm4outsEv _ZN4llvm13llvm_shutdownEv
  _ZN4llvm12MemoryBuffer7getFileERKNS_5TwineEbbbSt8optionalINS_5AlignEE
  _ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj
  _ZN4llvm2cl25ResetAllOptionOccurrencesEv)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(gpufix_compile PRIVATE ${wrapped}
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections LINKER:-z,nodelete
  $<$<NOT:$<BOOL:${GPUFIX_SANITIZE}>>:LINKER:--no-undefined>)
# lld takes seconds less than the system's linker.
if(EXISTS ${LLVM_TOOLS_BINARY_DIR}/ld.lld)
  target_link_options(gpufix_compile PRIVATE -fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR})
endif()
