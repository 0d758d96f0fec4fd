"""Build the GPU suite into a folder that runs without LLVM or gpufix.

It holds each case's PTX from stock LLVM and from gpufix, whole programs with
the runtime's sources, and the harness.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from command.backend import Target, compile_ir
from command.tools import LLVM_BIN, ToolError, pipe, run

from .figures import parameter_layout
from .math_values import PROGRAM as MATH
from .math_values import choose, choose_for_gpu, write_kernels
from .mlir_program import lower
from .openmp_program import build_openmp, has_device_runtime
from .paths import BUILD, PLUGIN, ROOT, python_with

SUITE = ROOT / "test/gpu"
SIZE_LIMIT = 50 << 20
BENCHMARK = ROOT / "utils/bench/runtime.c"
KERNELS = ROOT / "utils/bench/kernels"
PROGRAM_SUFFIXES = {".c", ".ll", ".mlir"}
EXAMPLES = ROOT / "docs/examples"
SOFTMAX = SUITE / "programs/softmax.c"
FOLDERS = {"cases", "harness", "kernels", "programs", "runtime"}


def optimize(
    case: Path, arch: str, plugin: Path | None, output: Path, options: str = ""
) -> None:
    """Writes the case's device IR after -O3, with the plugin if there is one."""
    chip, _, feature = arch.partition("+")
    if case.suffix == ".ll":
        command = ["opt", "-O3", f"-load-pass-plugin={plugin}", str(case)]
    elif case.suffix == ".cpp":
        flags = ["-O3", "-c", "-emit-llvm", f"-I{ROOT}/runtime/include"]
        run(LLVM_BIN / "clang++", *flags, case, "-o", output)
        command = ["opt", "-O3", f"-load-pass-plugin={plugin}", str(output)]
        options += ";device-code"
    elif case.suffix == ".f90":
        # Unoptimized, it makes the most calls of Flang's runtime.
        run(LLVM_BIN / "flang", "-c", "-emit-llvm", case, "-o", output)
        command = ["opt", "-O3", f"-load-pass-plugin={plugin}", str(output)]
        options += f";device-code;kernel={case.stem}"
    elif ir := re.search(
        r"^/\* LLVM IR\n(.*?)^\*/", case.read_text(), re.MULTILINE | re.DOTALL
    ):
        output.write_text(ir[1])
        command = ["opt", "-O3", "-mtriple=nvptx64-nvidia-cuda", f"-mcpu={chip}"]
        command += [f"-mattr=+{feature}", str(output)]
        if plugin:
            command += [f"-load-pass-plugin={plugin}"]
    else:
        command = ["clang++", "-O3", "-xcuda", "--offload-device-only", "-emit-llvm"]
        command += ["-nogpuinc", "-nogpulib", "-Wno-unknown-cuda-version"]
        command += [f"--offload-arch={chip}", f"--cuda-feature=+{feature}", str(case)]
        if plugin:
            command += [f"-fpass-plugin={plugin}", "-DWITH_GPUFIX"]
            command += [f"-I{ROOT}/runtime/include"]
    environment = {"GPUFIX_OPTIONS": f"{os.environ['GPUFIX_OPTIONS']};{options}"}
    tool, flags = LLVM_BIN / command[0], [*command[1:], "-S", "-o", str(output)]
    print(pipe(tool, *flags, environment=environment)[1], end="")


def is_openmp(file: Path) -> bool:
    return file.name.startswith("openmp-") and file.is_dir()


def is_program(file: Path) -> bool:
    return file.suffix in PROGRAM_SUFFIXES or is_openmp(file)


def benchmark_group(case: Path) -> str | None:
    if not case.parent.samefile(KERNELS):
        return None
    return "staging" if "SHARED" in case.read_text() else "aggregates"


def add_case(source: Path, arch: str, plugin: Path, bundle: Path) -> object:
    """Writes each variant, and returns the case's entry in the manifest."""
    case, group = Path(shutil.copy(source, bundle / "cases")), benchmark_group(source)
    variants = {"stock": "", "gpufix": ""}
    if group == "staging":
        variants |= {mode: f"form-copies={mode}" for mode in ("always", "never")}
    layouts = []
    for variant, options in variants.items():
        ir = bundle / f"kernels/{case.stem}.{variant}.ll"
        optimize(case, arch, None if variant == "stock" else plugin, ir, options)
        compiled = compile_ir(ir.read_bytes(), Target.parse(arch))
        if set(re.findall(r"\.entry (\w+)", compiled.assembly)) != {"compute"}:
            sys.exit(f"{case.name}: a case has one kernel, named 'compute'")
        figures = f"// frame={compiled.frame} shared={compiled.shared}\n"
        ir.with_suffix(".ptx").write_text(compiled.assembly + figures)
        layouts.append(parameter_layout(compiled))
    if any(layout != layouts[0] for layout in layouts):
        sys.exit(f"{case.name}: the variants take different parameters: {layouts}")
    sizes = [size for _, size in layouts[0]]
    return {"parameter_sizes": sizes, "variants": list(variants), "group": group}


def add_program(source: Path, arch: str, plugin: Path, folder: Path) -> str:
    """Returns the name of the file that the GPU machine compiles."""
    stem = folder / ("benchmark" if source.samefile(BENCHMARK) else source.stem)
    if is_openmp(source):
        build_openmp(source, arch.partition("+")[0], plugin, stem)
        return f"{stem.name}.o"
    devices = [source.with_suffix(suffix) for suffix in (".cu", ".cpp", ".f90")]
    devices.append(EXAMPLES / f"{source.stem}.ll")
    if source.samefile(SOFTMAX):
        python = python_with("llvmlite") or sys.exit(f"{source.name} needs llvmlite")
        devices = [Path(f"{stem}.ll")]
        devices[0].write_bytes(pipe(python, EXAMPLES / "jit/kernel.py")[0])
    if device := next(filter(Path.exists, devices), None):
        ir, pattern = Path(f"{stem}.ll"), str(stem).replace("%", "%%")
        optimize(device, arch, plugin, ir, f"manifest={pattern}.json")
        ir.with_suffix(".ptx").write_text(
            compile_ir(ir.read_bytes(), Target.parse(arch)).assembly
        )
    if source.samefile(MATH):
        shutil.copytree(MATH.with_suffix(""), stem)
        flags = ["-O3", f"-load-pass-plugin={plugin}"]
        ir = write_kernels(choose_for_gpu(arch), arch, flags, folder)
        ir.with_suffix(".ptx").write_text(
            compile_ir(ir.read_bytes(), Target.parse(arch)).assembly
        )
    if source.suffix == ".c":
        return Path(shutil.copy(source, f"{stem}.c")).name
    if source.suffix == ".mlir":
        lower(source, arch, stem)
        source = Path(f"{stem}.host.ll")
    flags = ["-O2", "-fPIC", "-Wno-override-module", f"-fpass-plugin={plugin}"]
    run(LLVM_BIN / "clang", *flags, "-c", source, "-o", f"{stem}.o")
    return f"{stem.name}.o"


def finds_libdevice(plugin: Path) -> bool:
    variants = choose("sm_90", "^cos_double_intrinsic$")
    flags = ["-O0", f"-load-pass-plugin={plugin}"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            write_kernels(variants, "sm_90", flags, Path(folder))
        except ToolError as error:
            return "libdevice" not in error.args[1]
    return True


def default_files(arch: str, plugin: Path) -> list[Path]:
    suffixes = PROGRAM_SUFFIXES
    if not (LLVM_BIN / "mlir-opt").exists():
        print("there is no mlir-opt, so the MLIR programs are left out")
        suffixes = suffixes - {".mlir"}
    programs = [file for file in SUITE.glob("programs/*") if file.suffix in suffixes]
    if not finds_libdevice(plugin):
        print("there is no libdevice, so the math and softmax programs are left out")
        programs = [file for file in programs if file not in (MATH, SOFTMAX)]
    elif not python_with("llvmlite"):
        print("there is no llvmlite, so the softmax program is left out")
        programs.remove(SOFTMAX)
    if has_device_runtime(arch.partition("+")[0]):
        programs += SUITE.glob("programs/openmp-*")
    else:
        print("there is no OpenMP device runtime, so its programs are left out")
    if not (LLVM_BIN / "flang").exists():
        print("there is no flang, so the Fortran programs are left out")
        programs = [file for file in programs if file.name != "openmp-fortran"]
        programs = [file for file in programs if not file.with_suffix(".f90").exists()]
    cases = [*sorted(SUITE.glob("cases/*.cu")), *sorted(KERNELS.glob("*.cu"))]
    return [*cases, *sorted(programs), BENCHMARK]


def build(files: list[Path], arch: str, plugin: Path, bundle: Path) -> None:
    for folder in FOLDERS:
        (bundle / folder).mkdir(parents=True)
    # run.py compiles all that it finds there for the host.
    device_code = shutil.ignore_patterns("device")
    shutil.copytree(
        ROOT / "runtime", bundle / "runtime", ignore=device_code, dirs_exist_ok=True
    )
    shutil.copy(SUITE / "harness/run.py", bundle)
    for name in "case.h", "driver.h", "harness.cpp", "offload.c", "program.h":
        shutil.copy(SUITE / "harness" / name, bundle / "harness")
    for header in KERNELS.glob("*.h"):
        shutil.copy(header, bundle / "cases")
    cases, programs = {}, []
    for file in files:
        try:
            if is_program(file):
                programs.append(add_program(file, arch, plugin, bundle / "programs"))
            else:
                cases[file.stem] = add_case(file, arch, plugin, bundle)
        except ToolError as error:
            sys.exit("{}: {} failed:\n{}".format(file.name, *error.args))
    manifest = {"arch": arch, "cases": cases, "programs": programs}
    (bundle / "manifest.json").write_text(json.dumps(manifest) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, help="cases and programs; the default is all"
    )
    parser.add_argument("-o", dest="output", type=Path, default=BUILD / "gpu-bundle")
    parser.add_argument("--arch", default="sm_90", help="sm_NN[+ptxNN]; sm_90+ptx80")
    parser.add_argument("--plugin", type=Path, default=PLUGIN)
    args = parser.parse_args()
    files = args.files or default_files(args.arch, args.plugin)
    output = args.output.resolve()
    if not re.fullmatch(r"sm_\d+[af]?(\+ptx\d+)?", args.arch):
        parser.error(f"--arch takes sm_NN[+ptxNN], not {args.arch}")
    arch = args.arch if "+" in args.arch else f"{args.arch}+ptx80"
    for file in *files, args.plugin:
        if not file.is_file() and not is_openmp(file):
            parser.error(f"{file} does not exist")
    ours = FOLDERS | {"manifest.json", "run.py"}
    if output.exists() and not (
        output.is_dir() and set(os.listdir(output)) in (set(), ours)
    ):
        parser.error(f"{output} is not a bundle, so it will not be replaced")

    os.environ["GPUFIX_OPTIONS"] = f"arch={arch};dynamic-shared"
    with tempfile.TemporaryDirectory() as folder:
        bundle = Path(folder, "bundle")
        build(files, arch, args.plugin.resolve(), bundle)
        size = sum(file.stat().st_size for file in bundle.rglob("*"))
        if size >= SIZE_LIMIT:
            sys.exit(f"the bundle has {size} bytes; the limit is {SIZE_LIMIT}")
        if output.exists():
            shutil.rmtree(output)
        shutil.copytree(bundle, output)
    programs = sum(map(is_program, files))
    contents = f"{programs} programs and {len(files) - programs} cases"
    print(f"{output}: {contents} for {arch}, {size >> 10} KiB")
    return 0


if __name__ == "__main__":
    sys.exit(main())
