file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/HostCheck\\.cpp$")

add_library(gpufix_passes STATIC ${sources})
set_target_properties(gpufix_passes PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpufix_passes PRIVATE .)
target_link_libraries(gpufix_passes PRIVATE gpufix_llvm_headers)
# objcopy takes machine code only.
target_compile_options(gpufix_passes PRIVATE -fno-lto)
target_compile_definitions(gpufix_passes PRIVATE
  GPUFIX_VERSION="${PROJECT_VERSION}"
  GPUFIX_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_precompile_headers(gpufix_passes PRIVATE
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
gpufix_unite_folders(gpufix_passes)

# Another LLVM lacks some of these symbols, and the loader would refuse the plugin
# before HostCheck.cpp could say why. One that every version has stays strong, so
# that a tool which exports no LLVM at all is still refused.
add_custom_command(TARGET gpufix_passes POST_BUILD
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=!*ABIBreakingChecks*
    --weaken-symbol=_Z*4llvm* $<TARGET_FILE:gpufix_passes>
  VERBATIM)

# The plugin links no LLVM library: the tool that loads it supplies the symbols.
add_library(gpufix MODULE HostCheck.cpp)
target_link_libraries(gpufix PRIVATE gpufix_llvm_headers gpufix_routines ${CMAKE_DL_LIBS}
  -Wl,--whole-archive gpufix_passes -Wl,--no-whole-archive)
# Calls within the plugin then need no lookup by the loader.
target_link_options(gpufix PRIVATE LINKER:-Bsymbolic-functions)
