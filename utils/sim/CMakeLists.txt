# The simulator shares only LLVM's spellings with the plugin, so that it can judge it.
add_library(gpufix_sim_core STATIC
  Access.cpp
  Barriers.cpp
  Buffers.cpp
  Console.cpp
  Copies.cpp
  Data.cpp
  Fiber.cpp
  FloatSums.cpp
  Format.cpp
  Heap.cpp
  Ids.cpp
  Input.cpp
  Interface.cpp
  KernelCall.cpp
  Lanes.cpp
  Launch.cpp
  Machine.cpp
  Math.cpp
  MathFunctions.cpp
  Memory.cpp
  Npy.cpp
  Operations.cpp
  Options.cpp
  Program.cpp
  Rows.cpp
  Subgroups.cpp
  TranslateAssembly.cpp
  TranslateCalls.cpp
  TranslateFunctions.cpp
  TranslateMath.cpp
  TranslateMemory.cpp
  TranslateServices.cpp
  TranslateValues.cpp
  WholeWave.cpp
  ${PROJECT_SOURCE_DIR}/plugin/Support/Annotations.cpp
  ${PROJECT_SOURCE_DIR}/plugin/Support/Compat.cpp)
target_include_directories(gpufix_sim_core PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
set_target_properties(gpufix_sim_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)
target_link_libraries(gpufix_sim_core PUBLIC gpufix_llvm_headers LLVM)
target_precompile_headers(gpufix_sim_core PRIVATE
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/Support/FormatVariadic.h>)
gpufix_unite_folders(gpufix_sim_core)

add_executable(gpufix-sim Main.cpp Results.cpp)
target_link_libraries(gpufix-sim PRIVATE gpufix_sim_core)
