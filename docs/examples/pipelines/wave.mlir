// MLIR turns math.sin into llvm.sin, which neither back end can compile in
// double precision.

func.func private @__gpufix_thread_id(i32) -> i32

func.func @wave(%data: memref<64xf64>)
    attributes {passthrough = ["gpufix.kernel"]} {
  %x = arith.constant 0 : i32
  %thread = func.call @__gpufix_thread_id(%x) : (i32) -> i32
  %i = arith.index_cast %thread : i32 to index
  %angle = memref.load %data[%i] : memref<64xf64>
  %sine = math.sin %angle : f64
  memref.store %sine, %data[%i] : memref<64xf64>
  return
}
