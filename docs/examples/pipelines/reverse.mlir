// One workgroup of 64 threads reverses an array through workgroup memory.

!tile = memref<64xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @reverse(%data: memref<64xf32>) workgroup(%tile: !tile) kernel {
    %x = gpu.thread_id x
    %mine = memref.load %data[%x] : memref<64xf32>
    memref.store %mine, %tile[%x] : !tile
    gpu.barrier
    %last = arith.constant 63 : index
    %opposite = arith.subi %last, %x : index
    %other = memref.load %tile[%opposite] : !tile
    memref.store %other, %data[%x] : memref<64xf32>
    gpu.return
  }
}
