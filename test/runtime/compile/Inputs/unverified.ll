; A kernel's byval parameter, and a slot in address space 0.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @pick(ptr byval([4 x i32]) %table, i32 %i, ptr %out) "target-features"="+xnack" {
  %slot = alloca i32
  %at = getelementptr i32, ptr %table, i32 %i
  %value = load i32, ptr %at
  store volatile i32 %value, ptr %slot
  %again = load volatile i32, ptr %slot
  store i32 %again, ptr %out
  ret void
}
