"""Modules of a given size, in the shapes that make an analysis slow.

A module's text grows in proportion to its size, so a pass's work should too.
"""

from collections.abc import Callable

from .shape_parts import (
    DEVICE,
    DRAIN,
    FILL,
    KERNEL,
    LOOK_UP,
    NEXT_BLOCK,
    PASSED,
    TABLE,
    TILE,
    USE_SLOT,
    call,
    chain,
    copy,
    each,
    helper,
    host,
    kernel,
    on_one_tile,
    only_if,
)

Shape = Callable[[int], str]
SHAPES: dict[str, Shape] = {}


def shape(make: Shape) -> Shape:
    name = make.__name__.strip("_").replace("_", "-")
    SHAPES[name] = lambda size: make(size) + DEVICE
    return make


@shape
def kernels(size: int) -> str:
    return each(size, TILE + kernel(FILL + DRAIN + LOOK_UP, "k#"))


@shape
def no_chip(size: int) -> str:
    """The module leaves its chip to llc."""
    body = kernel(LOOK_UP, "k#").replace('"gpufix.kernel"', "")
    triple = 'target triple = "nvptx64-nvidia-cuda"'
    return triple + each(size, body.replace("define", "define ptx_kernel"))


@shape
def shared_helpers(size: int) -> str:
    """Every kernel calls the same few helpers."""
    inner = helper("inner", each(1, FILL + DRAIN + LOOK_UP))
    helpers = each(1, TILE) + inner + helper("outer", call("inner"))
    return helpers + each(size, kernel(call("outer"), "k#"))


@shape
def shared_chain(size: int) -> str:
    """A tenth as many kernels all call one chain, which is as deep as that."""
    callers = each(size // 10, kernel(call("level0"), "k#"))
    return each(1, TILE) + chain(size // 10, LOOK_UP, each(1, FILL + DRAIN)) + callers


@shape
def shared_chain_tiles(size: int) -> str:
    """The same, with two buffers that each kernel might merge."""
    callers = each(size // 10, kernel(call("level0"), "k#"))
    return each(2, TILE) + chain(size // 10, LOOK_UP, each(2, FILL + DRAIN)) + callers


@shape
def shared_buffers(size: int) -> str:
    """Every kernel uses the same two."""
    return each(2, TILE) + each(size, kernel(each(2, FILL + DRAIN), "k#"))


@shape
def helpers(size: int) -> str:
    return each(size, helper("f#", LOOK_UP)) + kernel(each(size, call("f#")))


@shape
def calls(size: int) -> str:
    return helper("f", each(1, LOOK_UP)) + kernel(each(size, call("f")))


@shape
def call_chain(size: int) -> str:
    return each(1, TILE) + chain(size, LOOK_UP, each(1, FILL + DRAIN))


@shape
def by_value_chain(size: int) -> str:
    return chain(size, LOOK_UP, passed=PASSED.replace("ptr", TABLE, 1))


@shape
def slot_chain(size: int) -> str:
    """Each level has a slot in a loop."""
    loop = "\n  br label %loop\nloop:\n  %local# = alloca [4 x i32]" + USE_SLOT
    again = "\n  %more = icmp eq i32 %kept#, 0\n  br i1 %more, label %loop, label %end"
    return chain(size, loop + again + "\nend:")


@shape
def recursion(size: int) -> str:
    return chain(size, LOOK_UP, call("level0"))


@shape
def diamonds(size: int) -> str:
    """The number of paths from the kernel doubles at each level."""
    sides = "".join(helper(side, call("top+")) for side in ("left#", "right#"))
    top = helper("top#", LOOK_UP + call("left#") + call("right#"))
    bottom = each(1, TILE) + helper(f"top{size}", each(1, FILL + DRAIN))
    return each(size, top + sides) + bottom + kernel(call("top0"))


@shape
def uses(size: int) -> str:
    return kernel(each(size, LOOK_UP))


@shape
def allocas(size: int) -> str:
    return kernel(each(size, "\n  %local# = alloca [4 x i32]") + each(size, USE_SLOT))


@shape
def late_allocas(size: int) -> str:
    """Outside the entry block, and half of them of a run-time size."""
    fixed = "\n  %other# = alloca i32\n  store volatile i32 0, ptr %other#"
    counted = "\n  %count# = and i32 %n, 7\n  %local# = alloca i32, i32 %count#"
    return kernel(each(size, NEXT_BLOCK + fixed + counted + USE_SLOT))


@shape
def passed_allocas(size: int) -> str:
    passes = call("f", "ptr %local#") + "\n  %x# = load i32, ptr %local#"
    body = each(size, "\n  %local# = alloca i32") + each(size, passes)
    return helper("f", "\n  store i32 1, ptr %to", "ptr %to") + kernel(body)


@shape
def chosen_allocas(size: int) -> str:
    slots = "\n  %a# = alloca i32\n  %b# = alloca i32"
    choice = """
  store i32 %n, ptr %a#
  store i32 %id, ptr %b#
  %is# = icmp eq i32 %id, #
  %local# = select i1 %is#, ptr %a#, ptr %b#
  %kept# = load i32, ptr %local#
  store volatile i32 %kept#, ptr %out"""
    return kernel(each(size, slots) + each(size, choice))


@shape
def argument_copies(size: int) -> str:
    slots = each(size, "\n  %local# = alloca [64 x i32], align 16")
    read = copy("%local#", "%given", 256) + LOOK_UP.replace("%table", "%local#")
    return kernel(slots + each(size, read))


@shape
def variables(size: int) -> str:
    """As at -O0, each access reloads its pointer from a slot."""
    reload = "\n  %p# = load ptr, ptr %home" + LOOK_UP.replace("%table", "%p#")
    home = "\n  %home = alloca ptr\n  store ptr %table, ptr %home"
    return kernel(home + each(size, reload))


@shape
def buffers(size: int) -> str:
    return each(size, TILE) + kernel(each(size, FILL + DRAIN))


@shape
def barriers(size: int) -> str:
    body = only_if(on_one_tile(FILL)) + on_one_tile(DRAIN)
    return each(2, TILE) + kernel(each(size, body) + each(2, DRAIN).replace("%f", "%g"))


@shape
def globals_(size: int) -> str:
    """Each holds the address of the next."""
    link = "\n@g# = internal addrspace(1) global ptr addrspace(1) @g+"
    end = f"\n@g{size} = addrspace(1) global ptr addrspace(1) null"
    read = "\n  %g# = load volatile ptr addrspace(1), ptr addrspace(1) @g#"
    return each(size, link) + end + kernel(each(size, read))


@shape
def constants(size: int) -> str:
    table = "\n@c# = internal addrspace(4) constant [2 x i32] [i32 #, i32 +]"
    cast = "\n  %c# = addrspacecast ptr addrspace(4) @c# to ptr"
    body = each(size, cast + LOOK_UP.replace("%table", "%c#"))
    return each(size, table) + kernel(body)


@shape
def parameters(size: int) -> str:
    body = each(size, LOOK_UP.replace("%in", "%p#"))
    return kernel(body, more=each(size, ", ptr %p#"))


def walk(size: int, step: str) -> str:
    """`step` makes %p+ from %p#, and each is read through."""
    start = "\n  %p0 = getelementptr i32, ptr %table, i32 %id\n  br label %join"
    read = "\n  %x# = load i32, ptr %p+\n  store volatile i32 %x#, ptr %out"
    return kernel(start + "\njoin:" + each(size, step + read))


@shape
def offsets(size: int) -> str:
    return walk(size, "\n  %p+ = getelementptr i32, ptr %p#, i32 %n")


@shape
def selects(size: int) -> str:
    choice = "\n  %p+ = select i1 %is#, ptr %p#, ptr %in"
    return walk(size, "\n  %is# = icmp eq i32 %n, #" + choice)


@shape
def phis(size: int) -> str:
    step = only_if("\n  %next# = getelementptr i32, ptr %p#, i32 1")
    choice = "\n  %p+ = phi ptr [ %next#, %then# ], [ %p#, %block# ]"
    return walk(size, NEXT_BLOCK + step + choice)


@shape
def blocks(size: int) -> str:
    return kernel(each(size, only_if(LOOK_UP)))


@shape
def guards(size: int) -> str:
    """Each lets some threads leave."""
    leave = "\n  %is# = icmp eq i32 %id, #\n  br i1 %is#, label %end, label %on#\non#:"
    body = each(2, FILL + DRAIN) + each(size, leave) + "\n  br label %end\nend:"
    return each(2, TILE) + kernel(body)


@shape
def loops(size: int) -> str:
    start = "\n  %i# = phi i32 [ 0, %block# ], [ %j#, %loop# ]"
    again = """
  %j# = add i32 %i#, 1
  %more# = icmp ult i32 %j#, %n
  br i1 %more#, label %loop#, label %end#
end#:"""
    body = LOOK_UP.replace("%id", "%i#") + again
    return kernel(each(size, NEXT_BLOCK + "\n  br label %loop#\nloop#:" + start + body))


@shape
def markers(size: int) -> str:
    ask = """
  %id# = call i32 @__gpufix_thread_id(i32 0)
  %in# = call ptr @__gpufix_binding(i32 0, i64 #, i32 0)
  store i32 %id#, ptr %in#"""
    return f"define void @k() {KERNEL} {{{each(size, ask)}\n  ret void\n}}"


@shape
def marker_chain(size: int) -> str:
    ask = "\n  %t = call i32 @__gpufix_workgroup_size(i32 0)\n  store i32 %t, ptr %out"
    return chain(size, ask + call("__gpufix_barrier", ""))


@shape
def restrict_chain(size: int) -> str:
    passed = PASSED.replace("ptr %out", "ptr noalias %out")
    return chain(size, LOOK_UP, call("__gpufix_barrier", ""), passed)


@shape
def descriptors(size: int) -> str:
    sizes = "\n  %sizes = alloca i64\n  store i64 4, ptr %sizes"
    view = "\n  %view# = alloca { ptr, ptr, i64, [1 x i64], [1 x i64] }"
    fields = "ptr %view#, ptr %in, i64 #00, i64 32, i32 1, ptr %sizes"
    use = """
  %at# = call ptr @__gpufix_element(ptr %view#, i32 1, i64 32, ptr %sizes)
  store i32 %id, ptr %at#"""
    body = each(size, call("__gpufix_descriptor_init", fields) + use)
    return kernel(each(size, view) + sizes + body)


@shape
def async_copies(size: int) -> str:
    tile = "addrspacecast (ptr addrspace(3) @tile0 to ptr)"
    start = call("__gpufix_copy_async", f"ptr {tile}, ptr %in, i64 16, i32 16")
    wait = call("__gpufix_copy_commit", "") + call("__gpufix_copy_wait", "i32 0")
    return each(1, TILE) + kernel(each(size, start + wait + on_one_tile(DRAIN)))


@shape
def tile_copies(size: int) -> str:
    """Each becomes a loop."""
    tile = "addrspacecast (ptr addrspace(3) @tile0 to ptr)"
    operands = f"ptr {tile}, ptr %in, i64 %rows, i64 4, i64 4, i64 64, i32 4"
    rows = "\n  %rows = zext i32 %n to i64"
    return each(1, TILE) + kernel(
        rows + each(size, call("__gpufix_copy_tile", operands))
    )


@shape
def staged_copies(size: int) -> str:
    fill = FILL.replace("load i32", "load <4 x i32>").replace("e i32", "e <4 x i32>")
    return each(size, TILE) + kernel(each(size, fill) + each(size, DRAIN))


@shape
def staged_rows(size: int) -> str:
    """Each copy fills another row of one buffer."""
    tile = TILE.replace("4 x", f"{4 * size} x")
    row = """
  %source# = getelementptr inbounds <4 x i32>, ptr %in, i32 #
  %row# = load <4 x i32>, ptr %source#
  %slot# = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile0, i32 #
  store <4 x i32> %row#, ptr addrspace(3) %slot#"""
    return each(1, tile) + kernel(each(size, row) + each(1, DRAIN))


@shape
def memory_copies(size: int) -> str:
    at = "\n  %at# = getelementptr [256 x i8], ptr %out, i32 #"
    return kernel(each(size, at + copy("%at#", "%in", 256)))


@shape
def atomics(size: int) -> str:
    update = """
  %at# = getelementptr i8, ptr %out, i32 #
  %old# = atomicrmw nand ptr %at#, i8 1 seq_cst
  %own# = atomicrmw add ptr %table, i32 1 monotonic"""
    return kernel(each(size, update))


@shape
def imports(size: int) -> str:
    declared = each(size, "\ndeclare void @f#(ptr)")
    return declared + kernel(each(size, call("f#", "ptr %out")))


@shape
def kernel_table(size: int) -> str:
    """Each kernel's address is kept."""
    return each(size, "\n@at# = addrspace(1) global ptr @k#" + kernel("", "k#"))


@shape
def names(size: int) -> str:
    """PTX can spell none of them, and each has an alias."""
    alias = "\n@alias.# = alias void (ptr), ptr @f.#"
    defined = helper("f.#", "\n  store i32 #, ptr %to", "ptr %to") + alias
    body = each(size, call("alias.#", "ptr %out"))
    return each(size, defined.replace("internal ", "")) + kernel(body)


@shape
def operations(size: int) -> str:
    """No back end has these."""
    wide = """
  %wide# = load volatile i256, ptr %in
  %part# = udiv i256 %wide#, 1#7
  %real# = uitofp i256 %part# to double
  %sine# = call double @llvm.sin.f64(double %real#)
  store volatile double %sine#, ptr %out"""
    return kernel(each(size, wide))


@shape
def library_calls(size: int) -> str:
    declared = """
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare i64 @strlen(ptr)"""
    text = '\n@text# = private constant [4 x i8] c"%d\\0A\\00"'
    body = """
  %length# = call i64 @strlen(ptr %in)
  %heap# = call ptr @malloc(i64 %length#)
  store volatile ptr %heap#, ptr %out
  call i32 (ptr, ...) @printf(ptr @text#, i32 #)"""
    return declared + each(size, text) + kernel(each(size, body))


@shape
def variadic_calls(size: int) -> str:
    read = """
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)"""
    take = "\n  %x# = va_arg ptr %list, i32\n  store volatile i32 %x#, ptr %to"
    variadic = helper("f", read + each(size, take), "ptr %to, ...")
    return variadic + kernel(each(size, "\n  call void (ptr, ...) @f(ptr %out, i32 #)"))


@shape
def launches(size: int) -> str:
    operands = 'ptr %k, ptr %config, i32 #, ptr byval(i64) "gpufix.indirect" %config'
    launch = f"\n  call i32 (ptr, ptr, ...) @__gpufix_launch({operands})"
    return host(each(size, only_if(launch)))


@shape
def registrations(size: int) -> str:
    register = only_if("\n  call i32 @__gpufix_register(ptr %local#)")
    return host(each(size, "\n  %local# = alloca [4 x i32]") + each(size, register))


@shape
def heap_registrations(size: int) -> str:
    life = """
  %heap# = call ptr @malloc(i64 64)
  call i32 @__gpufix_register(ptr %heap#)
  call void @free(ptr %heap#)"""
    return host(each(size, only_if(life)))
