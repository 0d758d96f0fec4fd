// A program in MLIR's gpu dialect. Each function returns its number of wrong
// elements, and main their sum.

!odd = memref<32xi32, strided<[2], offset: 1>>

module attributes {gpu.container_module} {
  // Counts the elements that are not scale * index + bias.
  func.func @count_wrong(%data: memref<?xi32, strided<[?], offset: ?>>, %scale: i32, %bias: i32) -> i32 {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %none = arith.constant 0 : i32
    %size = memref.dim %data, %0 : memref<?xi32, strided<[?], offset: ?>>
    %total = scf.for %i = %0 to %size step %1 iter_args(%before = %none) -> i32 {
      %index = arith.index_cast %i : index to i32
      %scaled = arith.muli %index, %scale : i32
      %expected = arith.addi %scaled, %bias : i32
      %found = memref.load %data[%i] : memref<?xi32, strided<[?], offset: ?>>
      %differs = arith.cmpi ne, %found, %expected : i32
      %count = arith.extui %differs : i1 to i32
      %after = arith.addi %before, %count : i32
      scf.yield %after : i32
    }
    return %total : i32
  }

  // A kernel writes a strided view of host memory, which is registered twice
  // and then unregistered once.
  func.func @registered_view() -> i32 {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %32 = arith.constant 32 : index
    %64 = arith.constant 64 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %seven = arith.constant 7 : i32
    %all = memref.alloc() : memref<64xi32>
    scf.for %i = %0 to %64 step %1 {
      memref.store %seven, %all[%i] : memref<64xi32>
    }
    %odd = memref.subview %all[1][32][2] : memref<64xi32> to !odd
    %even = memref.subview %all[0][32][2] : memref<64xi32> to memref<32xi32, strided<[2]>>
    %unranked = memref.cast %odd : !odd to memref<*xi32>
    gpu.host_register %unranked : memref<*xi32>
    gpu.host_register %unranked : memref<*xi32>
    gpu.host_unregister %unranked : memref<*xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %1, %gy = %1, %gz = %1)
               threads(%x, %y, %z) in (%sx = %32, %sy = %1, %sz = %1) {
      %old = memref.load %odd[%x] : !odd
      %index = arith.index_cast %x : index to i32
      %new = arith.addi %old, %index : i32
      memref.store %new, %odd[%x] : !odd
      gpu.terminator
    }
    gpu.host_unregister %unranked : memref<*xi32>
    %written = memref.cast %odd : !odd to memref<?xi32, strided<[?], offset: ?>>
    %kept = memref.cast %even : memref<32xi32, strided<[2]>> to memref<?xi32, strided<[?], offset: ?>>
    %a = func.call @count_wrong(%written, %one, %seven) : (memref<?xi32, strided<[?], offset: ?>>, i32, i32) -> i32
    %b = func.call @count_wrong(%kept, %zero, %seven) : (memref<?xi32, strided<[?], offset: ?>>, i32, i32) -> i32
    memref.dealloc %all : memref<64xi32>
    %wrong = arith.addi %a, %b : i32
    return %wrong : i32
  }

  // One stream copies and another fills. A third waits for both by events, and
  // adds the two arrays.
  func.func @three_streams() -> i32 {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %4 = arith.constant 4 : index
    %32 = arith.constant 32 : index
    %128 = arith.constant 128 : index
    %one = arith.constant 1 : i32
    %bias = arith.constant 100000 : i32
    %host = memref.alloc() : memref<128xi32>
    scf.for %i = %0 to %128 step %1 {
      %index = arith.index_cast %i : index to i32
      memref.store %index, %host[%i] : memref<128xi32>
    }
    %unranked = memref.cast %host : memref<128xi32> to memref<*xi32>
    gpu.host_register %unranked : memref<*xi32>

    %a0 = gpu.wait async
    %sums, %a1 = gpu.alloc async [%a0] () : memref<128xi32>
    %a2 = gpu.memcpy async [%a1] %sums, %host : memref<128xi32>, memref<128xi32>
    %b0 = gpu.wait async
    %biases, %b1 = gpu.alloc async [%b0] () : memref<128xi32>
    %b2 = gpu.memset async [%b1] %biases, %bias : memref<128xi32>, i32
    %c0 = gpu.wait async [%a2, %b2]
    %c1 = gpu.launch async [%c0] blocks(%bx, %by, %bz) in (%gx = %4, %gy = %1, %gz = %1)
                     threads(%x, %y, %z) in (%sx = %32, %sy = %1, %sz = %1) {
      %first = arith.muli %bx, %32 : index
      %i = arith.addi %first, %x : index
      %left = memref.load %sums[%i] : memref<128xi32>
      %right = memref.load %biases[%i] : memref<128xi32>
      %sum = arith.addi %left, %right : i32
      memref.store %sum, %sums[%i] : memref<128xi32>
      gpu.terminator
    }
    %c2 = gpu.memcpy async [%c1] %host, %sums : memref<128xi32>, memref<128xi32>
    %c3 = gpu.dealloc async [%c2] %sums : memref<128xi32>
    %c4 = gpu.dealloc async [%c3] %biases : memref<128xi32>
    gpu.wait [%c4]

    %result = memref.cast %host : memref<128xi32> to memref<?xi32, strided<[?], offset: ?>>
    %wrong = func.call @count_wrong(%result, %one, %bias) : (memref<?xi32, strided<[?], offset: ?>>, i32, i32) -> i32
    gpu.host_unregister %unranked : memref<*xi32>
    memref.dealloc %host : memref<128xi32>
    return %wrong : i32
  }

  func.func @main() -> i32 {
    %a = func.call @registered_view() : () -> i32
    %b = func.call @three_streams() : () -> i32
    %wrong = arith.addi %a, %b : i32
    return %wrong : i32
  }
}
