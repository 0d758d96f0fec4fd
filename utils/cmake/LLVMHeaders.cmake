# Defines gpufix_llvm_headers: what it takes to compile against LLVM, with no
# library to link. Set LLVM_DIR to choose among several installations.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
message(STATUS "Using LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")

add_library(gpufix_llvm_headers INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_include_directories(gpufix_llvm_headers SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS})
target_compile_options(gpufix_llvm_headers INTERFACE
  ${llvm_definitions}
  -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
