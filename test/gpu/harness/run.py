#!/usr/bin/env python3
"""Check and time this bundle's kernels and programs on the first NVIDIA GPU."""

import argparse
import ctypes
import json
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
TIME_LIMIT_S = 120
# From program.h.
SKIPPED = 77
HOST_ONLY = ["--cudart=none", "--cudadevrt=none", "--no-device-link"]

# From cuda.h.
STUB_LIBRARY, NO_DEVICE = 34, 100
CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


class Skipped(Exception):
    """This machine cannot run the bundle; the argument says why."""


class Failed(Exception):
    """The argument says what went wrong."""


def find_card(arch: str) -> str:
    """Asks the driver directly, so that skipping needs no compiler."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Skipped(f"no NVIDIA driver ({error})") from None

    def call(function: str, *arguments: object) -> None:
        status = getattr(driver, function)(*arguments)
        if status in (STUB_LIBRARY, NO_DEVICE):
            raise Skipped("no NVIDIA device")
        if status != 0:
            raise Failed(f"{function} gave error {status}")

    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name = ctypes.create_string_buffer(256)
    call("cuInit", 0)
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDeviceGetName", name, len(name), device)
    call("cuDeviceGetAttribute", ctypes.byref(major), CAPABILITY_MAJOR, device)
    call("cuDeviceGetAttribute", ctypes.byref(minor), CAPABILITY_MINOR, device)
    card = f"{name.value.decode()} (sm_{major.value}{minor.value})"
    if major.value * 10 + minor.value < int(re.findall(r"\d+", arch)[0]):
        raise Skipped(f"{card} cannot run code for {arch}; bundle with --arch")
    return card


def attempt(
    *command: object, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from None


def run(*command: object) -> str:
    done = attempt(*command)
    if done.returncode != 0:
        raise Failed(done.stderr.strip() or f"exit status {done.returncode}")
    return done.stdout


def compile_host(source: Path, folder: Path) -> Path:
    """nvcc is here only to find cuda.h and a host compiler."""
    output = folder / f"{source.name}.o"
    run(find_nvcc(), "-x", "c++", "-std=c++17", "-O2", "-c", source, "-o", output)
    return output


def find_nvcc() -> str:
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise Failed("nvcc is not on the path")
    return nvcc


def run_case(
    name: str, sizes: list[int], harness: Path, args: argparse.Namespace
) -> list[float]:
    """Returns the stock and gpufix times, or none under --no-timing."""
    case = compile_host(BUNDLE / f"cases/{name}.cu", harness.parent)
    program = case.with_suffix(".out")
    run(find_nvcc(), *HOST_ONLY, harness, case, "-ldl", "-o", program)
    times = run(
        program,
        BUNDLE / "kernels" / name,
        ",".join(map(str, sizes)),
        args.seed,
        "small" if args.small else "full",
        "check" if args.no_timing else "time",
    )
    return [float(time) for time in times.split()]


def run_cases(cases: dict[str, list[int]], args: argparse.Namespace) -> int:
    """Prints the table, and returns how many cases passed."""
    row = "{:<24} {:<6} {:>10} {:>10} {:>13}".format
    passed = 0
    with tempfile.TemporaryDirectory() as folder:
        harness = compile_host(BUNDLE / "harness/harness.cpp", Path(folder))
        print(row("case", "result", "stock us", "gpufix us", "stock/gpufix"))
        for name, sizes in cases.items():
            try:
                times = run_case(name, sizes, harness, args)
            except Failed as error:
                print(f"{name:<24} FAILED {error}", flush=True)
                continue
            figures = ["-"] * 3
            if times:
                stock, gpufix = times
                ratio = f"{stock / gpufix:.2f}" if gpufix else "-"
                figures = [f"{stock:.1f}", f"{gpufix:.1f}", ratio]
            print(row(name, "ok", *figures), flush=True)
            passed += 1
    return passed


def build_runtime(folder: Path) -> Path:
    library = folder / "libgpufix_rt.so"
    flags = ["-std=c11", "-O2", "-D_GNU_SOURCE", f"-I{BUNDLE}/runtime/include"]
    flags += ["-shared", "-fPIC", "-fvisibility=hidden", "-pthread"]
    run("gcc", *flags, *sorted(BUNDLE.glob("runtime/**/*.c")), "-ldl", "-o", library)
    return library


def run_program(file: str, runtime: Path, args: argparse.Namespace) -> str:
    """Prints the result and the program's output, and returns the result."""
    source = BUNDLE / "programs" / file
    program = runtime.with_name(f"{source.stem}.out")
    flags = ["-O2", "-D_GNU_SOURCE", f"-I{BUNDLE}/runtime/include", *HOST_ONLY]
    flags += [f"-L{runtime.parent}", f"-Xlinker=-rpath={runtime.parent}"]
    try:
        run(find_nvcc(), *flags, source, "-lgpufix_rt", "-ldl", "-lm", "-o", program)
        small = ["--small"] if args.small or args.no_timing else []
        done = attempt(program, *small, cwd=source.parent)
        result = {0: "ok", SKIPPED: "skipped"}.get(done.returncode, "FAILED")
        detail = f" exit status {done.returncode}" if result == "FAILED" else ""
        output = done.stdout + done.stderr
    except Failed as error:
        result, detail, output = "FAILED", f" {error}", ""
    print(f"{source.stem:<24} {result}{detail}")
    print(textwrap.indent(output, "    "), end="", flush=True)
    return result


def main() -> int:
    manifest = json.loads((BUNDLE / "manifest.json").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", help="cases and programs; the default is all"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small", action="store_true", help="use little data")
    parser.add_argument("--no-timing", action="store_true", help="only check results")
    args = parser.parse_args()
    sizes = manifest["parameter_sizes"]
    files = {Path(file).stem: file for file in manifest["programs"]}
    known = [*sizes, *files]
    if unknown := [name for name in args.cases if name not in known]:
        parser.error(f"no case {unknown[0]}; the cases are {', '.join(known)}")
    chosen = dict.fromkeys(args.cases or known)
    cases = {name: sizes[name] for name in chosen if name in sizes}
    programs = [files[name] for name in chosen if name in files]
    total = len(cases) + len(programs)

    passed = skipped = 0
    try:
        card = find_card(manifest["arch"])
        print(f"{card}, code for {manifest['arch']}, seed {args.seed}", flush=True)
        if cases:
            passed = run_cases(cases, args)
        if programs:
            with tempfile.TemporaryDirectory() as folder:
                runtime = build_runtime(Path(folder))
                results = [run_program(file, runtime, args) for file in programs]
            passed += results.count("ok")
            skipped = results.count("skipped")
    except Skipped as reason:
        print(f"skipped: {reason}")
        skipped = total
    except Failed as error:
        print(f"error: {error}")
    failed = total - passed - skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
