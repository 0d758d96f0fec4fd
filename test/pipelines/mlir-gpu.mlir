// REQUIRES: mlir, llvm-22+, ptxas, libdevice, ocml
// RUN: %recipe "MLIR's gpu dialect" %t && cd %t
// RUN: FileCheck %s --check-prefix=PTX < reverse.ptx
// RUN: llvm-objdump -t -d reverse.hsaco | FileCheck %s --check-prefix=GCN
// PTX: .entry reverse(
// PTX: .shared .align 4 .b8 {{.*}}[256]
// GCN: reverse.kd
// GCN: ds_write_b32

// RUN: mlir-opt reverse.mlir -convert-gpu-to-nvvm -reconcile-unrealized-casts | mlir-translate -mlir-to-llvmir -o empty.ll
// RUN: not gpufix compile empty.ll --arch sm_90 -o empty.ptx 2>&1 | grep 'mlir-translate leaves out each gpu.module'
// RUN: not gpufix compile %s --arch sm_90 -o early.ptx 2>&1 | grep 'a gpu.func is not lowered yet'

// Two modules with two kernels each, and host code.
// DEFINE: %{lower} = mlir-opt %s -convert-scf-to-cf
// RUN: %{lower} -convert-gpu-to-nvvm -reconcile-unrealized-casts | gpufix compile - --arch sm_80 -o nvidia.ll
// RUN: %{lower} -convert-gpu-to-rocdl=chipset=gfx942 -reconcile-unrealized-casts | gpufix compile - --arch gfx942 -o amd.ll
// RUN: %backend sm_80 < nvidia.ll && %backend gfx942 < amd.ll
// RUN: gpufix-sim nvidia.ll amd.ll --kernel rotate --kernel swap --kernel total --kernel powers --grid 1 --block 64 \
// RUN:   --shared 256 --arg buffer=f32:1 --arg buffer=f32:64 --arg i64=0 --arg i64=64 --arg i64=1 --print | FileCheck %s
// CHECK: rotate: argument 1: 1 2 3 {{.*}} 63 0
// CHECK: swap: argument 1: 1 0 3 2 {{.*}} 63 62
// CHECK: total: argument 1: 2016 2016
// CHECK: powers: argument 1: 1 2 4 8

!tile = memref<64xf32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!pair = memref<2xf32, #gpu.address_space<private>>

module attributes {gpu.container_module} {
  gpu.module @first {
    gpu.func @rotate(%data: memref<64xf32>) kernel {
      %x = gpu.thread_id x
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %size = arith.constant 64 : index
      %bytes = gpu.dynamic_shared_memory : !bytes
      %tile = memref.view %bytes[%zero][] : !bytes to !tile
      %number = arith.index_cast %x : index to i32
      %mine = arith.sitofp %number : i32 to f32
      memref.store %mine, %tile[%x] : !tile
      gpu.barrier
      %next = arith.addi %x, %one : index
      %y = arith.remui %next, %size : index
      %other = memref.load %tile[%y] : !tile
      memref.store %other, %data[%x] : memref<64xf32>
      gpu.return
    }
    gpu.func @swap(%data: memref<64xf32>) kernel {
      %x = gpu.thread_id x
      %one = arith.constant 1 : i32
      %width = arith.constant 32 : i32
      %number = arith.index_cast %x : index to i32
      %mine = arith.sitofp %number : i32 to f32
      %other, %valid = gpu.shuffle xor %mine, %one, %width : f32
      memref.store %other, %data[%x] : memref<64xf32>
      gpu.return
    }
  }
  gpu.module @second {
    gpu.func @total(%data: memref<64xf32>) kernel {
      %x = gpu.thread_id x
      %number = arith.index_cast %x : index to i32
      %mine = arith.sitofp %number : i32 to f32
      %sum = gpu.all_reduce add %mine uniform {} : (f32) -> f32
      memref.store %sum, %data[%x] : memref<64xf32>
      gpu.return
    }
    gpu.func @powers(%data: memref<64xf32>) private(%own: !pair) kernel {
      %x = gpu.thread_id x
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %two = arith.constant 2 : index
      %number = arith.index_cast %x : index to i32
      %mine = arith.sitofp %number : i32 to f32
      scf.for %i = %zero to %two step %one {
        %power = math.exp2 %mine : f32
        memref.store %power, %own[%i] : !pair
      }
      %odd = arith.andi %x, %one : index
      %kept = memref.load %own[%odd] : !pair
      memref.store %kept, %data[%x] : memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%data: memref<64xf32>) {
    %one = arith.constant 1 : index
    %size = arith.constant 64 : index
    gpu.launch_func @second::@total blocks in (%one, %one, %one) threads in (%size, %one, %one)
      args(%data : memref<64xf32>)
    return
  }
}
