; RUN: rm -rf %t && split-file %s %t
; RUN: %opt -passes='gpufix<arch=gfx1100;manifest=%t/m.json>,gpufix' -S %t/mixed.ll -o %t/out.ll
; RUN: FileCheck %s --check-prefix=MIXED < %t/out.ll
; RUN: FileCheck %s --check-prefix=MANIFEST < %t/m.json
; RUN: llc -mcpu=gfx1100 -filetype=obj %t/out.ll -o %t/out.o
; RUN: ld.lld -shared %t/out.o -o %t/out.hsaco
; RUN: llvm-readelf --notes %t/out.hsaco | FileCheck %s --check-prefix=OBJECT
; RUN: gpufix-sim %t/out.ll --kernel wide --grid 1 --block 66 --print --arg buffer=i32:66 | FileCheck %s --check-prefix=WIDE
; RUN: gpufix-sim %t/out.ll --kernel narrow --grid 1 --block 34 --print --arg buffer=i32:34 | FileCheck %s --check-prefix=NARROW
; MANIFEST: "subgroup_size": 64
; MANIFEST: "subgroup_size": 32
; MANIFEST: "subgroup_size": 64
; OBJECT: .wavefront_size: 64
; OBJECT: .wavefront_size: 32
; OBJECT: .wavefront_size: 64
; WIDE: argument 0: 16400 16401 {{.*}} 16463 16400 16401{{$}}
; NARROW: argument 0: 3200 3201 {{.*}} 3231 3200 3201{{$}}

; RUN: %opt -passes='gpufix<arch=sm_80>' -S %t/plain.ll -o %t/nv.ll
; RUN: FileCheck %s --check-prefix=NV < %t/nv.ll
; RUN: llc -mcpu=sm_80 %t/nv.ll -o /dev/null
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t/plain.ll | FileCheck %s --check-prefix=GFX9 --implicit-check-not=wavefrontsize
; RUN: not %opt -passes='gpufix<arch=gfx9999>' -disable-output %t/plain.ll 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: gpufix: in 'k': a call to '__gpufix_subgroup_size' needs the width of

; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %t/mixed.ll 2>&1 | FileCheck %s --check-prefix=ONLY32
; RUN: %if llvm-22+ %{ not %opt -passes='gpufix<arch=gfx1250>' -disable-output %t/mixed.ll 2>&1 | FileCheck %s --check-prefix=ONLY32 %}
; RUN: not %opt -passes='gpufix<arch=gfx9999>' -disable-output %t/mixed.ll 2>&1 | FileCheck %s --check-prefix=UNSURE
; ONLY32: error: gpufix: in 'wide': this function needs subgroups of 64 lanes, but {{.*}} has only subgroups of 32
; UNSURE: error: gpufix: in 'wide': {{.*}} is not known to have them

; RUN: not %opt -passes='gpufix<arch=gfx1100>' -disable-output %t/stated.ll 2>&1 | FileCheck %s --check-prefix=STATED
; RUN: not %opt -passes='gpufix<arch=gfx1100>' -disable-output %t/calls.ll 2>&1 | FileCheck %s --check-prefix=CALLS
; RUN: not %opt -passes='gpufix<arch=gfx1100>' -disable-output %t/lanes.ll 2>&1 | FileCheck %s --check-prefix=LANES --implicit-check-not=error:
; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %t/lanes.ll 2>&1 | FileCheck %s --check-prefix=FOREIGN

; A reduction is for one width, so a later link must not give it the other.
; RUN: %opt -passes='gpufix<arch=gfx1100>' -S %t/sum.ll | FileCheck %s --check-prefix=SUM

; LLVM must not fold a ds_bpermute that reaches half the wave into a readlane.
; RUN: %opt -passes='gpufix<arch=gfx1100>' %t/late.ll | opt -passes=instcombine -S | FileCheck %s --check-prefix=LATE

; The back end's trial of va_start must not trip on the other width's check.
; RUN: %opt -passes='gpufix<arch=gfx1100>' -disable-output %t/trial.ll

;--- trial.ll
declare i32 @__gpufix_lane_id()
define i32 @narrow() {
  %lane = call i32 @__gpufix_lane_id()
  ret i32 %lane
}
define void @wide(ptr %list, ...) "gpufix.subgroup-size"="64" {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

;--- sum.ll
declare i32 @__gpufix_reduce_add_i32(i32)
; SUM: define {{.*}} @sum({{.*}} #[[OWN:[0-9]+]]
; SUM: attributes #[[OWN]] = {{.*}}"+wavefrontsize32"
define i32 @sum(i32 %x) {
  %sum = call i32 @__gpufix_reduce_add_i32(i32 %x)
  ret i32 %sum
}

;--- late.ll
declare i32 @__gpufix_lane_id()
declare i32 @__gpufix_shuffle_i32(i32, i32)
; LATE-COUNT-2: call i32 @llvm.amdgcn.ds.bpermute(
define void @k(ptr %out) "gpufix.kernel" "gpufix.subgroup-size"="64" "gpufix.workgroup-size"="64,1,1" {
  %own = call i32 @__gpufix_lane_id()
  %zero = xor i32 %own, %own
  %v = call i32 @__gpufix_shuffle_i32(i32 %own, i32 %zero)
  store i32 %v, ptr %out
  ret void
}

;--- mixed.ll
@__oclc_wavefrontsize64 = linkonce_odr addrspace(4) constant i8 0
declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_lane_id()
declare i32 @__gpufix_subgroup_size()

; MIXED: define {{.*}} @describe() #[[W64:[0-9]+]]
define i32 @describe() noinline {
  %lane = call i32 @__gpufix_lane_id()
  %size = call i32 @__gpufix_subgroup_size()
  %flag = load i8, ptr addrspace(4) @__oclc_wavefrontsize64
  %is64 = zext i8 %flag to i32
  %a = mul i32 %is64, 10000
  %b = mul i32 %size, 100
  %c = add i32 %a, %b
  %d = add i32 %c, %lane
  ret i32 %d
}
define internal void @put(ptr %out) {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %v = call i32 @describe()
  %p = getelementptr i32, ptr %out, i32 %t
  store i32 %v, ptr %p
  ret void
}
define void @wide(ptr %out) "gpufix.kernel" "gpufix.subgroup-size"="64" {
  call void @put(ptr %out)
  ret void
}
define void @narrow(ptr %out) "gpufix.kernel" {
  call void @put(ptr %out)
  ret void
}
define void @for_64() "target-features"="+wavefrontsize64" {
  ret void
}
define void @follows() "gpufix.kernel" {
  call void @for_64()
  ret void
}
; MIXED: define internal {{.*}} @describe_wave32() #[[W32:[0-9]+]]
; MIXED-DAG: attributes #[[W64]] = {{.*}}"+wavefrontsize64"
; MIXED-DAG: attributes #[[W32]] = {{.*}}"+wavefrontsize32"

;--- plain.ll
declare i32 @__gpufix_lane_id()
declare i32 @__gpufix_subgroup_size()

; NV: %lane = call range(i32 0, 32) i32 @llvm.nvvm.read.ptx.sreg.laneid()
; NV: store i32 32,
; NV-NOT: store
; GFX9: %lane = call range(i32 0, 64) i32 @llvm.amdgcn.mbcnt.hi(
; GFX9: store i32 64,
; GFX9: store i32 %lane,
define void @k(ptr %out) "gpufix.kernel" {
  %lane = call i32 @__gpufix_lane_id()
  %size = call i32 @__gpufix_subgroup_size()
  store i32 %size, ptr %out
  %is64 = icmp eq i32 %size, 64
  br i1 %is64, label %wide, label %done
wide:
  store i32 %lane, ptr %out
  br label %done
done:
  ret void
}

;--- stated.ll
; STATED: error: gpufix: in 'odd': gpufix.subgroup-size "16" is no subgroup size
define void @odd() "gpufix.kernel" "gpufix.subgroup-size"="16" {
  ret void
}
; STATED: error: gpufix: in 'clash': gpufix.subgroup-size "64" contradicts the wave size
define void @clash() "gpufix.kernel" "gpufix.subgroup-size"="64" "target-features"="+wavefrontsize32" {
  ret void
}

;--- calls.ll
@table = global ptr @pointed
define void @pointed(i32 %x) {
  ret void
}
define void @for_32() "gpufix.subgroup-size"="32" {
  ret void
}
; CALLS: error: gpufix: in 'direct': 'direct' runs with subgroups of 64 lanes, but reaches 'for_32', which is for 32;
define void @direct() "gpufix.kernel" "gpufix.subgroup-size"="64" {
  call void @for_32()
  ret void
}
define void @first(ptr %f) "gpufix.kernel" "gpufix.subgroup-size"="64" {
  call void %f(i32 0)
  ret void
}
; CALLS: error: gpufix: in 'second': {{.*}} 'pointed', which is for 64 and is weak or called through a pointer
define void @second(ptr %f) "gpufix.kernel" {
  call void %f(i32 0)
  ret void
}

;--- lanes.ll
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
; LANES: error: gpufix: in 'unstated': {{.*}} names lane 63, but a wave has 32 lanes here
; FOREIGN: 'llvm.amdgcn.readlane.i32' does not exist on {{.*}}; use __gpufix_shuffle_i32
define void @unstated(ptr %p, i32 %x) "gpufix.kernel" {
  %v = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 63)
  store i32 %v, ptr %p
  ret void
}
define void @stated(ptr %p, i32 %x) "gpufix.kernel" "gpufix.subgroup-size"="64" {
  %v = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 63)
  store i32 %v, ptr %p
  ret void
}
