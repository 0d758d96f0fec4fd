#!/usr/bin/env python3
"""Usage: make_standin.py BUNDLE CUDA_PATH

Builds BUNDLE/libcuda.so.1, and compiles each kernel's optimized IR for the host.
nvcc gives no IR, so the stock kernel stands in for its variant.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

# gpufix writes an atomic float add in PTX, on the value's bits.
FLOAT_ADD = r"""(%\w+) = call (i\d+) asm sideeffect "atom\S+\.add\.(f\d+) .*?"\((.*%\w+), \2 (%\w+)\).*"""


def float_add(call: re.Match[str]) -> str:
    result, bits, kind, pointer, value = call.groups()
    real = {"f32": "float", "f64": "double"}[kind]
    pointer, name = pointer.replace(" captures(none)", ""), f"%add{result[1:]}"
    return f"""{name} = bitcast {bits} {value} to {real}
  {name}.old = atomicrmw fadd {pointer}, {real} {name} monotonic
  {result} = bitcast {real} {name}.old to {bits}"""


def entry_point(parameters: str) -> str:
    """A function that calls the kernel with cuLaunchKernel's array of pointers."""
    lines, arguments = ["define void @standin_entry(ptr %all) {"], []
    for i, parameter in enumerate(re.split(r", (?![^(]*\))", parameters)):
        lines.append(f"%slot{i} = getelementptr ptr, ptr %all, i32 {i}")
        lines.append(f"%address{i} = load ptr, ptr %slot{i}")
        if byval := re.search(r"byval\(.*?\) align \d+", parameter):
            arguments.append(f"ptr {byval[0]} %address{i}")
        else:
            kind = parameter.split()[0]
            lines.append(f"%value{i} = load {kind}, ptr %address{i}")
            arguments.append(f"{kind} %value{i}")
    lines += [f"call void @compute({', '.join(arguments)})", "ret void", "}"]
    return "\n".join(lines)


def retarget(ir: str) -> str:
    ir = re.sub(
        r'^target .*|ptx_kernel |"target-\w+"="[^"]*"', "", ir, flags=re.MULTILINE
    )
    ir = re.sub(r"^(attributes #\d+ = \{)", r'\1 "standin"', ir, flags=re.MULTILINE)
    ir = re.sub(r"(?<=@)llvm\.(nvvm[\w.]+)", lambda m: m[1].replace(".", "_"), ir)
    ir = re.sub(
        r"^declare .*@nvvm.*",
        lambda m: m[0].replace(" immarg", ""),
        ir,
        flags=re.MULTILINE,
    )
    ir = re.sub(FLOAT_ADD, float_add, ir)
    (parameters,) = re.findall(r"^define .*@compute\((.*)\)", ir, re.MULTILINE)
    return ir + entry_point(parameters)


def main() -> None:
    bundle, cuda = (Path(argument).resolve() for argument in sys.argv[1:])
    shared = ["clang++", "-shared", "-fPIC", "-O1"]
    driver, source = bundle / "libcuda.so.1", Path(__file__).parent / "standin_gpu.cpp"
    flags = ["-Wl,-soname,libcuda.so.1", f"-isystem{cuda}/include"]
    subprocess.run([*shared, *flags, source, "-o", driver], check=True)
    # IR passes would take the renamed intrinsics for ordinary functions.
    flags = ["-Xclang", "-disable-llvm-passes", "-Wno-override-module", "-Wl,-z,defs"]
    for kernel in bundle.glob("kernels/*.ll"):
        library = bundle / f"{kernel.stem}.so"
        subprocess.run(
            [*shared, *flags, driver, "-xir", "-", "-o", library],
            input=retarget(kernel.read_text()).encode(),
            check=True,
        )
        if kernel.stem.endswith(".stock"):
            shutil.copy(library, bundle / library.name.replace(".stock.", ".nvcc."))


if __name__ == "__main__":
    main()
