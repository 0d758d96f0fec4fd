"""The parts of gpufix/compile.h and gpufix/runtime.h that a JIT needs."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
LOADABLE, IR = 0, 2

compiler = ctypes.CDLL("libgpufix_compile.so")
compiler.gpufix_compile.restype = c_void_p
compiler.gpufix_compilation_code.restype = c_void_p
compiler.gpufix_compilation_manifest.restype = c_char_p
compiler.gpufix_compilation_diagnostics.restype = c_char_p
runtime = ctypes.CDLL("libgpufix_rt.so")
runtime.gpufix_last_error.restype = c_char_p


class Span(ctypes.Structure):
    """Both gpufix_buffer and gpufix_constant."""

    _fields_ = [("address", c_void_p), ("bytes", c_size_t)]


class LaunchConfig(ctypes.Structure):
    _fields_ = [
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("cluster", c_uint32 * 3),
        ("shared_bytes", c_uint32),
        ("stream", c_void_p),
    ]


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(runtime.gpufix_last_error().decode())


def architecture() -> str:
    name = ctypes.create_string_buffer(256)
    check(runtime.gpufix_device_architecture(name, c_size_t(len(name)), 0))
    return name.value.decode()


def compile_ir(source: str, arch: str, output: int = LOADABLE) -> tuple[bytes, bytes]:
    """Returns the code and its manifest."""
    text, size = source.encode(), c_size_t()
    result = c_void_p(
        compiler.gpufix_compile(
            text, c_size_t(len(text)), arch.encode(), 3, b"whole-program", output
        )
    )
    try:
        diagnostics = compiler.gpufix_compilation_diagnostics(result).decode()
        code = compiler.gpufix_compilation_code(result, byref(size))
        if not code:
            raise RuntimeError(diagnostics)
        print(diagnostics, end="", file=sys.stderr)
        manifest = compiler.gpufix_compilation_manifest(result)
        return ctypes.string_at(code, size.value), manifest
    finally:
        compiler.gpufix_compilation_free(result)


def load(code: bytes, manifest: bytes, name: str) -> c_void_p:
    """Returns a kernel, whose module stays loaded until the process ends."""
    module, kernel = c_void_p(), c_void_p()
    check(runtime.gpufix_module_load(byref(module), code, c_size_t(len(code))))
    check(runtime.gpufix_module_set_manifest(module, manifest, c_size_t(len(manifest))))
    check(runtime.gpufix_module_get_kernel(byref(kernel), module, name.encode()))
    return kernel


def launch(
    kernel: c_void_p, groups: int, arrays: list[Array], scalars: list[np.generic]
) -> None:
    """Copies contiguous arrays to the device, runs the kernel, and copies them back."""
    hosts = [c_void_p(array.ctypes.data) for array in arrays]
    sizes = [c_size_t(array.nbytes) for array in arrays]
    devices = [c_void_p() for _ in arrays]
    values = [np.array(scalar) for scalar in scalars]
    try:
        for host, device, size in zip(hosts, devices, sizes, strict=True):
            check(runtime.gpufix_alloc(byref(device), size, 0))
            check(runtime.gpufix_copy(device, host, size, None))
        buffers = (Span * len(arrays))(*map(Span, devices, sizes))
        spans = [Span(value.ctypes.data, value.nbytes) for value in values]
        constants = (Span * len(spans))(*spans)
        # The block stays 0, so the manifest supplies it.
        config = LaunchConfig(grid=(groups, 1, 1))
        lists = buffers, c_size_t(len(buffers)), constants, c_size_t(len(constants))
        check(runtime.gpufix_launch_buffers(kernel, byref(config), *lists))
        for host, device, size in zip(hosts, devices, sizes, strict=True):
            check(runtime.gpufix_copy(host, device, size, None))
        check(runtime.gpufix_device_synchronize())
    finally:
        # After a refused launch, the first copies are still queued.
        runtime.gpufix_device_synchronize()
        for device in devices:
            runtime.gpufix_free(device)
