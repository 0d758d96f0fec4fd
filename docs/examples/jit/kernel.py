"""Builds a softmax kernel that names no vendor, chip or subgroup size.

Run this file to print its IR.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

I32, I64, F32, VOID = ir.IntType(32), ir.IntType(64), ir.FloatType(), ir.VoidType()
THREADS = 128
READ_ONLY = 1


def call(b: ir.IRBuilder, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    """Calls a function, and declares it at its first use."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    callee = b.module.globals.get(name) or ir.Function(b.module, signature, name)
    return b.call(callee, args)


@contextmanager
def each_column(b: ir.IRBuilder, columns: ir.Value) -> Iterator[ir.Value]:
    """for (column = thread; column < columns; column += THREADS)"""
    first, before = call(b, "__gpufix_thread_id", I32, I32(0)), b.block
    test, body, done = (b.append_basic_block() for _ in range(3))
    b.branch(test)
    b.position_at_end(test)
    column = b.phi(I32)
    column.add_incoming(first, before)
    b.cbranch(b.icmp_signed("<", column, columns), body, done)
    b.position_at_end(body)
    yield column
    column.add_incoming(b.add(column, I32(THREADS)), b.block)
    b.branch(test)
    b.position_at_end(done)


def reduce(b: ir.IRBuilder, op: str, value: ir.Value, identity: float) -> ir.Value:
    """Gives every thread the workgroup's result."""
    # One slot for each subgroup, in shared memory. None has under 32 lanes.
    array = ir.ArrayType(F32, THREADS // 32)
    slots = ir.GlobalVariable(b.module, array, b.module.get_unique_name(op), 3)
    slots.linkage = "internal"
    marker = f"__gpufix_reduce_{op}_f32"
    thread = call(b, "__gpufix_thread_id", I32, I32(0))
    lane = call(b, "__gpufix_lane_id", I32)
    width = call(b, "__gpufix_subgroup_size", I32)

    part = call(b, marker, F32, value)
    with b.if_then(b.icmp_signed("==", lane, I32(0))):
        b.store(part, b.gep(slots, [I32(0), b.udiv(thread, width)]))
    call(b, "__gpufix_barrier", VOID)

    count = b.udiv(I32(THREADS), width)
    part = b.load(b.gep(slots, [I32(0), b.urem(lane, count)]))
    part = b.select(b.icmp_signed("<", lane, count), part, F32(identity))
    return call(b, marker, F32, part)


def build_softmax() -> str:
    """y[row] = softmax(scale * x[row]), with one workgroup for each row."""
    module = ir.Module()
    kernel = ir.Function(module, ir.FunctionType(VOID, []), "softmax")
    # add() takes only the attributes that llvmlite knows.
    kernel.attributes.update(
        ['"gpufix.kernel"', f'"gpufix.workgroup-size"="{THREADS},1,1"']
    )
    b = ir.IRBuilder(kernel.append_basic_block())
    largest, total = b.alloca(F32), b.alloca(F32)

    columns = call(b, "__gpufix_constant", I32, I32(0))
    scale = b.bitcast(call(b, "__gpufix_constant", I32, I32(1)), F32)
    row = call(b, "__gpufix_workgroup_id", I32, I32(0))
    start = b.mul(b.zext(row, I64), b.mul(b.zext(columns, I64), I64(4)))
    x = call(b, "__gpufix_binding", F32.as_pointer(), I32(0), start, I32(READ_ONLY))
    y = call(b, "__gpufix_binding", F32.as_pointer(), I32(1), start, I32(0))

    def scaled(column: ir.Value) -> ir.Value:
        return b.fmul(b.load(b.gep(x, [column])), scale)

    b.store(F32(-math.inf), largest)
    with each_column(b, columns) as column:
        larger = call(b, "llvm.maxnum.f32", F32, b.load(largest), scaled(column))
        b.store(larger, largest)
    peak = reduce(b, "max", b.load(largest), -math.inf)

    b.store(F32(0), total)
    with each_column(b, columns) as column:
        power = call(b, "llvm.exp.f32", F32, b.fsub(scaled(column), peak))
        b.store(power, b.gep(y, [column]))
        b.store(b.fadd(b.load(total), power), total)
    divisor = reduce(b, "add", b.load(total), 0)

    with each_column(b, columns) as column:
        element = b.gep(y, [column])
        b.store(b.fdiv(b.load(element), divisor), element)
    b.ret_void()
    return str(module)


if __name__ == "__main__":
    print(build_softmax())
