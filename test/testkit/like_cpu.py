"""Runs a file's kernels on the CPU and in the simulator, and fails if they differ.

    like_cpu FILE [OPTION...] [-- FRONT-END-FLAG...]

FILE is C, C++, Rust or Fortran, and is compiled as for the CPU. Each function with a
C symbol k_NAME is a kernel (const void *in, void *out). Both buffers start with the
same random data everywhere. They hold i32, which must come out equal, unless NAME
ends in _f32 or _f64: then they hold that type, which must come out within the
tolerance. The IR of each level goes through `gpufix compile` for each chip, and then
through the back end and the simulator. With --openmp, the IR is instead what OpenMP's
device compile makes for the chip, so each kernel must be `declare target`.
"""

import argparse
import math
import re
import shlex
import shutil
import struct
import sys
import tempfile
from itertools import product
from pathlib import Path

from command.backend import Target, assemble_ptx, link_hsaco, llc
from command.tools import LLVM_BIN, Failure, concerning, pipe, run

from .paths import BUILD, ROOT

INCLUDE = ROOT / "runtime/include"
# Each element type's code in the struct module.
FORMATS = {"i32": "i", "f32": "f", "f64": "d"}
IDLE_KERNEL = 'define void @idle(ptr %in, ptr %out) "gpufix.kernel" { ret void }'
# The x86-64 reference has a signed char, and the C library's headers are x86-64's.
AARCH64 = ["--target=aarch64-linux-gnu", "-ffreestanding", "-fsigned-char"]
OFFLOAD = ["-fopenmp", "--offload-device-only", "-nogpulib"]

Buffers = list[list[float]]


def translate(
    source: Path, level: str, flags: list[str], output: Path, as_object: bool = False
) -> None:
    """Runs the language's own compiler, which writes bitcode or an object file."""
    if source.suffix == ".rs":
        command: list[object] = ["rustc", "--edition=2021", "--crate-type=lib"]
        command += ["--crate-name=kernels", f"-Copt-level={level}", "-Ccodegen-units=1"]
        command += ["--emit=obj" if as_object else "--emit=llvm-bc"]
    else:
        is_fortran = source.suffix == ".f90"
        command = [LLVM_BIN / ("flang" if is_fortran else "clang"), f"-O{level}", "-c"]
        command += [f"-J{output.parent}" if is_fortran else f"-I{INCLUDE}"]
        command += ["-fPIC" if as_object else "-emit-llvm"]
    run(*command, *flags, source, "-o", output)


def build_for_cpu(source: Path, flags: list[str], folder: Path) -> Path:
    code, driver, program = folder / "cpu.o", folder / "driver.o", folder / "cpu"
    translate(source, "0", flags, code, as_object=True)
    translate(ROOT / "test/cpu/Inputs/driver.c", "0", [], driver, as_object=True)
    linker = LLVM_BIN / ("flang" if source.suffix == ".f90" else "clang++")
    libraries: list[object] = ["-pthread", "-ldl", "-latomic"]
    if source.suffix == ".rs":
        home = Path(run("rustc", "--print=target-libdir").strip())
        libraries += [*home.glob("libstd-*.so"), f"-Wl,-rpath,{home}"]
    run(linker, "-fuse-ld=lld", "-rdynamic", code, driver, *libraries, "-o", program)
    return program


def element_type(kernel: str) -> str:
    return kernel[-3:] if kernel.endswith(("_f32", "_f64")) else "i32"


def simulate(
    module: Path, kernels: list[str], element: str, args: argparse.Namespace
) -> Buffers:
    """Returns the two buffers of each kernel, in a row."""
    launch = [word for kernel in kernels for word in ("--kernel", kernel)]
    launch += ["--grid", str(args.grid), "--block", str(args.block), "--print"]
    launch += ["--arg", f"buffer={element}:{args.count}"] * 2
    printed = run(BUILD / "bin/gpufix-sim", module, *launch)
    rows = re.findall(r"(?m)\w+: argument [01]:(.*)$", printed)
    parse = int if element == "i32" else float
    return [[parse(word) for word in row.split()] for row in rows]


def run_on_cpu(
    program: Path, kernels: list[str], element: str, args: argparse.Namespace
) -> Buffers:
    """Returns each kernel's output."""
    idle = program.with_name("idle.ll")
    idle.write_text(IDLE_KERNEL)
    buffer = struct.Struct(f"{args.count}{FORMATS[element]}")
    data = b"".join(
        buffer.pack(*row) for row in simulate(idle, ["idle"], element, args)
    )
    results = pipe(program, args.grid, args.block, buffer.size, *kernels, data=data)[0]
    return [list(row) for row in buffer.iter_unpack(results)]


def agree(found: float, wanted: float, element: str, args: argparse.Namespace) -> bool:
    if element == "i32":
        return found == wanted
    if element == "f32":
        found = struct.unpack("f", struct.pack("f", found))[0]
    bound = args.tolerance * (2**-23 if element == "f32" else 2**-52)
    both_nan = math.isnan(found) and math.isnan(wanted)
    return both_nan or math.isclose(found, wanted, rel_tol=bound, abs_tol=bound)


def compile_for_gpu(ir: Path, kernels: list[str], chip: str, level: str) -> Path:
    module, target = ir.with_suffix(f".{chip}.bc"), Target.parse(chip)
    options = ";".join(["whole-program", *(f"kernel={name}" for name in kernels)])
    flags = [f"--arch={chip}", f"-O{level}", f"--options={options}", "-o", module]
    print(run(BUILD / "bin/gpufix", "compile", ir, *flags), end="", file=sys.stderr)
    if target.is_amd:
        link_hsaco(module.read_bytes(), target, int(level), link=True)
    else:
        ptx = llc(module.read_bytes(), target, int(level))
        if shutil.which("ptxas"):
            assemble_ptx(ptx, target, True, "-O0")
    return module


def find_differences(
    module: Path, expected: dict[str, list[float]], args: argparse.Namespace
) -> list[str]:
    differences = []
    for element in sorted(set(map(element_type, expected))):
        kernels = [name for name in expected if element_type(name) == element]
        outputs = simulate(module, kernels, element, args)[1::2]
        for kernel, output in zip(kernels, outputs, strict=True):
            pairs = enumerate(zip(output, expected[kernel], strict=True))
            differences += [
                f"{kernel}: out[{index}] is {found}, but {wanted} on the CPU"
                for index, (found, wanted) in pairs
                if not agree(found, wanted, element, args)
            ][:1]
    return differences


def check(args: argparse.Namespace, flags: list[str], folder: Path) -> None:
    if args.file.suffix == ".f90":
        module = ROOT / "runtime/fortran/gpufix.f90"
        run(LLVM_BIN / "flang", "-fsyntax-only", f"-J{folder}", module)
    program = build_for_cpu(args.file, flags, folder)
    symbols = re.findall(r"(?m) [TW] (k_\w+)$", run(LLVM_BIN / "llvm-nm", program))
    kernels = [name for name in symbols if re.search(args.only, name)]
    if not kernels:
        raise Failure("no function is named k_NAME")
    expected: dict[str, list[float]] = {}
    for element in set(map(element_type, kernels)):
        names = [name for name in kernels if element_type(name) == element]
        results = run_on_cpu(program, names, element, args)
        expected.update(zip(names, results, strict=True))
    for cpu, level in product(args.cpus.split(","), args.levels.split(",")):
        ir = folder / f"{cpu}-O{level}.bc"
        ir_flags = flags + args.ir_flag + AARCH64 * (cpu == "aarch64")
        if args.openmp:
            driver = "flang" if args.file.suffix == ".f90" else "clang"
            ir_flags += OFFLOAD + shlex.split(
                run(BUILD / "bin/gpufix", "flags", driver)
            )
        else:
            translate(args.file, level, ir_flags, ir)
        for chip in args.chips.split(","):
            if args.openmp:
                translate(args.file, level, [*ir_flags, f"--offload-arch={chip}"], ir)
            with concerning(f"{cpu} -O{level} for {chip}"):
                module = compile_for_gpu(ir, kernels, chip, args.gpu_level)
                if differences := find_differences(module, expected, args):
                    raise Failure("\n".join(differences))
    print(f"{len(kernels)} kernels agree with the CPU")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("file", type=Path)
    add("--levels", default="0,2", help="the front end's -O levels")
    add("--gpu-level", default="3", help="the -O level of gpufix compile")
    add("--chips", default="sm_80,gfx942")
    add("--cpus", default="x86_64", help="aarch64 is for freestanding C and C++")
    add("--ir-flag", action="append", default=[], help="not for the run on the CPU")
    add("--openmp", action="store_true", help="compiles for the device from the start")
    add("--grid", type=int, default=2)
    add("--block", type=int, default=8)
    add("--count", type=int, default=256, help="the elements in each buffer")
    add(
        "--tolerance",
        type=float,
        default=0,
        help="in units of the type's epsilon: relative, and absolute below 1",
    )
    add("--only", default="", metavar="REGEX", help="chooses among the kernels")
    add("--keep", type=Path, metavar="FOLDER", help="leaves the modules there")
    split = [*sys.argv, "--"].index("--")
    args = parser.parse_args(sys.argv[1:split])
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            check(args, sys.argv[split + 1 :], folder)
        except Failure as error:
            sys.exit(f"{args.file}: {error}")


if __name__ == "__main__":
    main()
