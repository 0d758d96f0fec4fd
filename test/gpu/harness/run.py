#!/usr/bin/env python3
"""Check and time this bundle's kernels and programs on the first NVIDIA GPU."""

import argparse
import ctypes
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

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
    name: str, manifest: dict[str, Any], harness: Path, args: argparse.Namespace
) -> dict[str, float]:
    """Returns each variant's time, or none under --no-timing."""
    source, entry = BUNDLE / f"cases/{name}.cu", manifest["cases"][name]
    case = compile_host(source, harness.parent)
    program = case.with_suffix(".out")
    run(find_nvcc(), *HOST_ONLY, harness, case, "-ldl", "-o", program)
    ptx = {each: BUNDLE / f"kernels/{name}.{each}.ptx" for each in entry["variants"]}
    if entry["group"]:
        ptx["nvcc"] = harness.with_name(f"{name}.nvcc.ptx")
        flags = ["-ptx", "-O3", "-std=c++17", "--expt-relaxed-constexpr"]
        chip = manifest["arch"].partition("+")[0]
        run(find_nvcc(), *flags, f"-arch={chip}", source, "-o", ptx["nvcc"])
    times = run(
        program,
        ",".join(map(str, entry["parameter_sizes"])),
        args.seed,
        "small" if args.small else "full",
        "check" if args.no_timing else "time",
        *(word for variant in ptx.items() for word in variant),
    )
    return dict(zip(ptx, map(float, times.split()), strict=not args.no_timing))


def print_row(name: str, result: str, *figures: str) -> None:
    columns = "".join(f" {figure:>13}" for figure in figures)
    print(f"{name:<24} {result:<6}{columns}".rstrip(), flush=True)


def ratio(cases: list[dict[str, float]], over: str, under: str) -> str:
    """The geometric mean, over the cases that have both times."""
    ratios = [t[over] / t[under] for t in cases if t.get(over) and t.get(under)]
    return f"{statistics.geometric_mean(ratios):.2f}" if ratios else "-"


def print_summary(times: dict[str, dict[str, float]], groups: dict[str, str]) -> None:
    """Compares the benchmarks' variants, one by one and in groups."""
    pairs = [("stock", "gpufix"), ("nvcc", "gpufix")]
    pairs += [("never", "always"), ("never", "gpufix")]
    rows = {name: [times[name]] for name in groups}
    for group in dict.fromkeys(groups.values()):
        rows[f"geomean {group}"] = [times[n] for n in groups if groups[n] == group]
    rows["geomean all"] = [times[name] for name in groups]
    print_row("benchmark", "", *map("/".join, pairs))
    for name, cases in rows.items():
        print_row(name, "", *(ratio(cases, *pair) for pair in pairs))


def run_cases(
    names: list[str], manifest: dict[str, Any], args: argparse.Namespace
) -> int:
    """Prints the tables, and returns how many cases passed."""
    times, groups = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        harness = compile_host(BUNDLE / "harness/harness.cpp", Path(folder))
        print_row("case", "result", "stock us", "gpufix us", "stock/gpufix")
        for name in names:
            try:
                times[name] = own = run_case(name, manifest, harness, args)
            except Failed as error:
                print(f"{name:<24} FAILED {error}", flush=True)
                continue
            figures = [f"{own[v]:.1f}" if own else "-" for v in ("stock", "gpufix")]
            print_row(name, "ok", *figures, ratio([own], "stock", "gpufix"))
            if own and (group := manifest["cases"][name]["group"]):
                groups[name] = group
    if groups:
        print_summary(times, groups)
    return len(times)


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
    if file.startswith("openmp-"):
        flags.append(f"{BUNDLE}/harness/offload.c")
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
    files = {Path(file).stem: file for file in manifest["programs"]}
    known = [*manifest["cases"], *files]
    if unknown := [name for name in args.cases if name not in known]:
        parser.error(f"no case {unknown[0]}; the cases are {', '.join(known)}")
    chosen = dict.fromkeys(args.cases or known)
    cases = [name for name in chosen if name in manifest["cases"]]
    programs = [files[name] for name in chosen if name in files]
    total = len(cases) + len(programs)

    passed = skipped = 0
    try:
        card = find_card(manifest["arch"])
        print(f"{card}, code for {manifest['arch']}, seed {args.seed}", flush=True)
        if cases:
            passed = run_cases(cases, manifest, args)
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
