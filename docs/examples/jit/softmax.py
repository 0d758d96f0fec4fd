"""Compiles a softmax for this machine's GPU, runs it, and compares it with NumPy."""

import argparse
import ctypes
import json
from pathlib import Path

import gpu
import numpy as np
from kernel import F32, build_softmax, call
from llvmlite import binding, ir


def scale_on_host(depth: int) -> float:
    """1 / sqrt(depth), compiled for the CPU by llvmlite's own LLVM."""
    module = ir.Module()
    function = ir.Function(module, ir.FunctionType(F32, [F32]), "scale")
    b = ir.IRBuilder(function.append_basic_block())
    b.ret(b.fdiv(F32(1), call(b, "llvm.sqrt.f32", F32, *function.args)))

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    parsed = binding.parse_assembly(str(module))
    with binding.create_mcjit_compiler(parsed, machine) as engine:
        signature = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)
        return float(signature(engine.get_function_address("scale"))(depth))


def check_rows(kernel: ctypes.c_void_p, columns: int, scale: float) -> None:
    x = np.random.default_rng(columns).normal(0, 8, (4, columns)).astype(np.float32)
    # With a wrong maximum, one of these rows underflows and the other overflows.
    x[0] -= 4000
    x[1, columns // 3] += 4000
    y = np.full_like(x, np.nan)
    gpu.launch(kernel, len(x), [x, y], [np.int32(columns), np.float32(scale)])

    scaled = (x * np.float32(scale)).astype(np.float64)
    powers = np.exp(scaled - scaled.max(axis=1, keepdims=True))
    expected = powers / powers.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(y, expected, rtol=1e-5, atol=1e-30)
    print(f"rows of {columns} match NumPy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save-ir", type=Path, help="write the optimized IR there")
    args = parser.parse_args()

    scale = scale_on_host(64)
    source, arch = build_softmax(), gpu.architecture()
    code, manifest = gpu.compile_ir(source, arch)
    if args.save_ir:
        args.save_ir.write_bytes(gpu.compile_ir(source, arch, gpu.IR)[0])
    kernel = gpu.load(code, manifest, "softmax")
    (entry,) = json.loads(manifest)["kernels"]
    print(f"{arch} has subgroups of {entry['subgroup_size']}")

    for columns in 1, 77, 300:
        check_rows(kernel, columns, scale)
    # gpufix's LLVM has left llvmlite's in working order.
    assert (scale, scale_on_host(16)) == (0.125, 0.25)


if __name__ == "__main__":
    main()
