file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# The plugin links no LLVM library: the tool that loads it supplies the symbols.
add_library(gpufix MODULE ${sources})
target_include_directories(gpufix PRIVATE .)
target_link_libraries(gpufix PRIVATE gpufix_llvm_headers)
target_compile_definitions(gpufix PRIVATE
  GPUFIX_VERSION="${PROJECT_VERSION}"
  GPUFIX_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(gpufix PRIVATE
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ScalarEvolutionExpressions.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/Support/FormatVariadic.h>)
