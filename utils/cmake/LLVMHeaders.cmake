# Defines gpufix_llvm_headers: what it takes to compile against LLVM, with no
# library to link. Set LLVM_DIR to choose among several installations.

find_package(LLVM REQUIRED CONFIG
  HINTS /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20 /usr/lib/llvm-19)
if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 22)
  message(FATAL_ERROR "gpufix needs LLVM 19 to 22, but ${LLVM_DIR} has "
    "${LLVM_PACKAGE_VERSION}; set LLVM_DIR")
endif()
message(STATUS "Using LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")

add_library(gpufix_llvm_headers INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_include_directories(gpufix_llvm_headers SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS})
target_compile_options(gpufix_llvm_headers INTERFACE
  ${llvm_definitions}
  -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
