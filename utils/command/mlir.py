"""The device code in MLIR's gpu dialect, which mlir-translate alone leaves out."""

import re

from .tools import LLVM_BIN, Failure, ToolError, pipe

# Bytecode, or text with device code.
HAS_GPU_MODULE = re.compile(
    rb'(?m)\AML\xefR|^[ \t]*(?:gpu\.module\s+@|gpu\.launch\s+\w|"gpu\.module"\()'
)
# As mlir-opt prints it, a region ends at the indentation at which it began.
GPU_MODULE = re.compile(rb"(?ms)^( *)gpu\.module (@\S+).*?^\1\}[^\n]*")
NOT_LOWERED = re.compile(rb"(?m)^ *gpu\.func ")
NOT_OUTLINED = re.compile(rb"(?m)^ *(?:%\S+ = )?gpu\.launch ")


def with_own_name(module: bytes, name: bytes, names: set[bytes]) -> bytes:
    """Outlining gives a function's kernels one name, and numbers only their modules."""
    stem = re.sub(rb"_\d+$", b"", name)
    if stem not in names:
        return module
    return module.replace(b"llvm.func %s(" % stem, b"llvm.func %s(" % name)


def translate_gpu_modules(text: bytes) -> list[tuple[str, bytes]]:
    """Returns the name and the LLVM IR of each gpu.module. Host code is left out."""
    # In local scope there are no aliases, so each module stands by itself.
    flags = ["-mlir-print-local-scope", "-mlir-print-debuginfo"]
    printed = pipe(LLVM_BIN / "mlir-opt", *flags, data=text)[0]
    if NOT_OUTLINED.search(printed):
        raise Failure(
            "a gpu.launch is not a kernel yet; run mlir-opt with -gpu-kernel-outlining"
        )
    if NOT_LOWERED.search(printed):
        raise Failure(
            "a gpu.func is not lowered yet; run mlir-opt with -convert-gpu-to-nvvm "
            "for NVIDIA, or -convert-gpu-to-rocdl for AMD"
        )
    translate = [LLVM_BIN / "mlir-translate", "-no-implicit-module", "-mlir-to-llvmir"]
    modules = []
    names = {name for _, name in GPU_MODULE.findall(printed)}
    for found in GPU_MODULE.finditer(printed):
        name = found[2].decode(errors="replace")
        module = with_own_name(found[0], found[2], names)
        try:
            modules.append((name, pipe(*translate, data=module)[0]))
        except ToolError as error:
            cause = re.sub(r"^.*?error: ", "", error.args[1].partition("\n")[0])
            raise Failure(
                f"gpu.module {name} is not all in the LLVM dialect; lower the rest of "
                f"it with mlir-opt: {cause}"
            ) from None
    if not modules:
        raise Failure("the MLIR has no gpu.module; give it to mlir-translate first")
    return modules
