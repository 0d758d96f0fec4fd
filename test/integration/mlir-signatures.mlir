// Every mgpu function that MLIR calls has compat.h's types, and is exported.
// REQUIRES: mlir
// RUN: mlir-opt %s -convert-nvgpu-to-nvvm -gpu-to-llvm -convert-to-llvm -reconcile-unrealized-casts \
// RUN:   | mlir-translate -mlir-to-llvmir > %t.ll
// RUN: sed -n 's/^declare .*@\(mgpu[A-Za-z0-9]*\).*/void *use_\1 = \1;/p' %t.ll > %t.c
// RUN: clang -I%root/runtime/include -include gpufix/compat.h -S -emit-llvm %t.c -o %t.header.ll
// RUN: python3 %S/Inputs/mgpu_signatures.py %t.ll %t.header.ll | FileCheck %s --implicit-check-not=differs
// RUN: clang -w -shared -fPIC -Wl,-z,defs %t.ll %with_runtime -o %t.so

// CHECK: mgpuLaunchClusterKernel agrees
// CHECK: mgpuTensorMapEncodeTiledMemref agrees
// CHECK: {{^}}23 functions

// RUN: sed 's/@mgpuMemset16(ptr, i16/@mgpuMemset16(ptr, i32/' %t.ll > %t.wrong.ll
// RUN: python3 %S/Inputs/mgpu_signatures.py %t.wrong.ll %t.header.ll | FileCheck %s --check-prefix=WRONG
// WRONG: mgpuMemset16 differs

!map = !nvgpu.tensormap.descriptor<tensor = memref<32x32xf32, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>
module attributes {gpu.container_module} {
  gpu.binary @binary [#gpu.object<#nvvm.target, "cubin">]
  gpu.binary @text [#gpu.object<#nvvm.target, properties = {O = 2 : i32}, assembly = "ptx">]

  func.func @all(%any: memref<*xf32>, %words: memref<4xi32>, %halves: memref<4xi16>, %word: i32, %half: i16, %n: index) {
    gpu.set_default_device %word
    gpu.host_register %any : memref<*xf32>
    gpu.host_unregister %any : memref<*xf32>
    %map = nvgpu.tma.create.descriptor %any box[%n, %n] : memref<*xf32> -> !map
    gpu.launch_func @binary::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func @text::@kernel clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n)
    %t0 = gpu.wait async
    %memory, %t1 = gpu.alloc async [%t0] () : memref<4xi32>
    %t2 = gpu.memcpy async [%t1] %memory, %words : memref<4xi32>, memref<4xi32>
    %t3 = gpu.memset async [%t2] %words, %word : memref<4xi32>, i32
    %t4 = gpu.memset async [%t3] %halves, %half : memref<4xi16>, i16
    %t5 = gpu.dealloc async [%t4] %memory : memref<4xi32>
    %t6 = gpu.wait async [%t5]
    gpu.wait [%t6]
    return
  }

  // A token that is not known to be a stream is an event.
  func.func @event(%token: !gpu.async.token) {
    gpu.wait [%token]
    return
  }
}
