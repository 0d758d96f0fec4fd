"""The pieces of IR that the modules in shapes.py are put together from."""

DEVICE = """
declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_size(i32)
declare void @__gpufix_barrier()
declare ptr @__gpufix_binding(i32, i64, i32)
declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)
declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @__gpufix_copy_tile(ptr, ptr, i64, i64, i64, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)
"""
HOST = """
declare i32 @__gpufix_launch(ptr, ptr, ...)
declare i32 @__gpufix_register(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
"""
KERNEL = '"gpufix.kernel" "gpufix.workgroup-size"="4,1,1"'
PASSED = "ptr %table, ptr %in, ptr %out, i32 %id"
TABLE = "ptr byval([64 x i32]) align 4"

# In a part that is repeated, # stands for its number and + for the next one.
LOOK_UP = """
  %at# = add i32 %id, #
  %from# = getelementptr inbounds i32, ptr %in, i32 %at#
  %key# = load i32, ptr %from#
  %entry# = getelementptr inbounds i32, ptr %table, i32 %key#
  %value# = load i32, ptr %entry#
  %to# = getelementptr inbounds i32, ptr %out, i32 %at#
  store i32 %value#, ptr %to#"""
# Small, so that thousands fit on a chip.
TILE = "\n@tile# = internal addrspace(3) global [4 x i32] poison, align 16"
FILL = """
  %index# = add i32 %id, #
  %source# = getelementptr inbounds i32, ptr %in, i32 %index#
  %word# = load i32, ptr %source#
  %slot# = getelementptr inbounds i32, ptr addrspace(3) @tile#, i32 %id
  store i32 %word#, ptr addrspace(3) %slot#"""
DRAIN = """
  call void @__gpufix_barrier()
  %first# = load i32, ptr addrspace(3) @tile#
  store volatile i32 %first#, ptr %out
  call void @__gpufix_barrier()"""
USE_SLOT = """
  %place# = getelementptr inbounds i32, ptr %local#, i32 %id
  store i32 #, ptr %place#
  %kept# = load i32, ptr %local#
  store volatile i32 %kept#, ptr %out"""
NEXT_BLOCK = "\n  br label %block#\nblock#:"


def each(count: int, part: str) -> str:
    return "".join(
        part.replace("#", str(n)).replace("+", str(n + 1)) for n in range(count)
    )


def on_one_tile(part: str) -> str:
    return part.replace("@tile#", "@tile0")


def copy(to: str, source: str, size: int) -> str:
    operands = f"ptr align 16 {to}, ptr align 16 {source}, i64 {size}, i1 false"
    return f"\n  call void @llvm.memcpy.p0.p0.i64({operands})"


def only_if(body: str, value: str = "%id") -> str:
    return f"""
  %is# = icmp eq i32 {value}, #
  br i1 %is#, label %then#, label %join#
then#:{body}
  br label %join#
join#:"""


def kernel(body: str, name: str = "k", more: str = "") -> str:
    """`body` has a copy of a by-value table, two buffers and a thread id."""
    return f"""
define void @{name}({TABLE} %given, ptr %in, ptr %out, i32 %n{more}) {KERNEL} {{
  %table = alloca [64 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %table, ptr %given, i64 256, i1 false)
  %id = call i32 @__gpufix_thread_id(i32 0){body}
  ret void
}}"""


def helper(name: str, body: str, parameters: str = PASSED) -> str:
    return f"\ndefine internal void @{name}({parameters}) {{{body}\n  ret void\n}}"


def call(name: str, operands: str = PASSED) -> str:
    return f"\n  call void @{name}({operands})"


def chain(depth: int, body: str, last: str = "", passed: str = PASSED) -> str:
    """Each level runs `body` and calls the next."""
    levels = each(depth, helper("level#", body + call("level+", passed), passed))
    first = kernel(call("level0", passed))
    return levels + helper(f"level{depth}", last, passed) + first


def host(body: str) -> str:
    head = "define void @run(ptr %k, ptr %config, i32 %id)"
    triple = 'target triple = "x86_64-unknown-linux-gnu"'
    return f"{triple}{HOST}{head} {{{body}\n  ret void\n}}"
