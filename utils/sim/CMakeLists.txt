# The simulator shares no code with the plugin, so that it can judge it.
add_executable(gpufix-sim
  Access.cpp
  Barriers.cpp
  Buffers.cpp
  Copies.cpp
  Data.cpp
  Fiber.cpp
  Ids.cpp
  Input.cpp
  Lanes.cpp
  Launch.cpp
  Machine.cpp
  Main.cpp
  Memory.cpp
  Operations.cpp
  Options.cpp
  Program.cpp
  TranslateCalls.cpp
  TranslateFunctions.cpp
  TranslateValues.cpp)
target_link_libraries(gpufix-sim PRIVATE gpufix_llvm_headers LLVM)
target_precompile_headers(gpufix-sim PRIVATE
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/Support/FormatVariadic.h>)
