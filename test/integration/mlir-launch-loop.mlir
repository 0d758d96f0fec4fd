// MLIR allocates a launch's arguments inside the calling loop. A million trips
// overflow an 8 MiB stack, unless the slots are hoisted.
// REQUIRES: mlir
// RUN: mlir-opt %s -convert-scf-to-cf -gpu-to-llvm -convert-to-llvm -reconcile-unrealized-casts \
// RUN:   | mlir-translate -mlir-to-llvmir > %t.ll
// DEFINE: %{link} = clang -w %t.ll %S/Inputs/mgpu-stubs.c -o %t
// DEFINE: %{run} = sh -c 'ulimit -s 8192; ulimit -c 0; "$0"' %t
// RUN: %{link} && not %{run}
// RUN: %{link} %with_plugin && %{run} | FileCheck %s
// RUN: %{link} %with_plugin -O3 && %{run} | FileCheck %s

// CHECK: 1000000 launches

module attributes {gpu.container_module} {
  gpu.binary @kernels [#gpu.object<#nvvm.target, "stub">]

  func.func @main() -> i32 {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %trips = arith.constant 1000000 : index
    %data = memref.alloca() : memref<4xf32>
    scf.for %i = %0 to %trips step %1 {
      gpu.launch_func @kernels::@step blocks in (%1, %1, %1) threads in (%1, %1, %1)
        args(%i : index, %data : memref<4xf32>)
    }
    %success = arith.constant 0 : i32
    return %success : i32
  }
}
