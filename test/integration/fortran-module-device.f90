! The device markers of the Fortran module, in helpers of a target region. Debian
! has no OpenMP device runtime, so its functions stay undefined.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t
! RUN: flang -fopenmp -fsyntax-only -J%t %root/runtime/fortran/gpufix.f90
! DEFINE: %{flang} = flang %with_plugin -cpp -J%t -fopenmp --offload-device-only -nogpulib -S -emit-llvm %s -o -
! DEFINE: %{match} = FileCheck %s --implicit-check-not=__gpufix --check-prefix
! RUN: %{flang} --offload-arch=sm_80 -O0 | %backend sm_80 -O0 --no-link | %{match}=PTX
! RUN: %{flang} --offload-arch=sm_80 -O3 | %backend sm_80 --no-link | %{match}=PTX
! RUN: %{flang} --offload-arch=gfx942 -O0 | %backend gfx942 -O0 --no-link | %{match}=GCN
! RUN: %{flang} --offload-arch=gfx942 -O3 | %backend gfx942 --no-link | %{match}=GCN
! PTX-DAG: cp.async.c
! PTX-DAG: cp.async.wait_group
! PTX-DAG: %nctaid.x
! GCN-DAG: global_load_lds_dword
! GCN-DAG: s_barrier

! A target region has parameters of its own, so bindings need a kernel from IR.
! RUN: flang -cpp -DBINDINGS -J%t -fopenmp --offload-device-only -nogpulib --offload-arch=sm_80 -S -emit-llvm %s -o %t/bound.ll
! RUN: llvm-link %t/bound.ll %S/Inputs/calls-bound.ll -o %t/linked.bc
! RUN: %opt -O0 %t/linked.bc | %backend sm_80 -O0 | %{match}=BOUND
! RUN: %opt -O3 %t/linked.bc | %backend sm_80 | %{match}=BOUND
! BOUND: parameters=[0:8 8:4 12:4]

module helpers
  use iso_c_binding
  use gpufix
  implicit none
contains
  subroutine stage(tile, in, columns)
    !$omp declare target
    type(c_ptr), value :: tile, in
    integer(c_int), value :: columns
    integer(c_int64_t) :: desc(7), sizes(2), indices(2)
    sizes(1) = columns
    sizes(2) = gpufix_workgroup_count(0) * columns
    call gpufix_descriptor_init(desc, in, 0_8, 32_8, 2, sizes)
    indices(1) = gpufix_workgroup_id(0)
    indices(2) = gpufix_workgroup_size(0)
    call gpufix_copy_tile(tile, gpufix_element(desc, 2, 32_8, indices), 2_8, 512_8, 512_8, 4 * desc(6), 4)
    call gpufix_copy_commit()
    call gpufix_copy_wait(0)
    call gpufix_barrier()
    if (gpufix_thread_id(0) == 0) call gpufix_copy_async(tile, in, 4_8, 4)
  end subroutine

#ifdef BINDINGS
  subroutine bound(tile) bind(c)
    !$omp declare target
    type(c_ptr), value :: tile
    call stage(tile, gpufix_binding(4, 16_8, gpufix_binding_read_only), gpufix_constant(1))
  end subroutine
#else
  subroutine offload(tile, in, columns)
    type(c_ptr) :: tile, in
    integer(c_int) :: columns
    !$omp target map(to: tile, in, columns)
    call stage(tile, in, columns)
    !$omp end target
  end subroutine
#endif
end module
