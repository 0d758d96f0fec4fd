"""Measure libgpufix_compile: its time against `gpufix compile`'s, and its memory.

The exit status is 1 if the small kernel misses a target.
"""

import argparse
import ctypes
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from command.tools import run

from .paths import BUILD

RATIO_LIMIT, GROWTH_LIMIT_KIB = 0.1, 1024
#: The command then writes what the library returns.
SUFFIXES = {"sm_80": ".ptx", "gfx942": ".hsaco"}
SMALL = """
declare i32 @__gpufix_thread_id(i32)
declare ptr @__gpufix_binding(i32, i64, i32)
define void @add{n}() "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {{
  %t = call i32 @__gpufix_thread_id(i32 0)
  %xs = call ptr @__gpufix_binding(i32 0, i64 0, i32 1)
  %ys = call ptr @__gpufix_binding(i32 1, i64 0, i32 0)
  %x.at = getelementptr i32, ptr %xs, i32 %t
  %y.at = getelementptr i32, ptr %ys, i32 %t
  %x = load i32, ptr %x.at
  %y = add i32 %x, {n}
  store i32 %y, ptr %y.at
  ret void
}}
"""


def compile_in_process(library: ctypes.CDLL, ir: bytes, arch: str) -> None:
    size = ctypes.c_size_t(len(ir))
    result = ctypes.c_void_p(
        library.gpufix_compile(ir, size, arch.encode(), 3, None, 0)
    )
    if not library.gpufix_compilation_code(result, None):
        sys.exit(library.gpufix_compilation_diagnostics(result).decode())
    library.gpufix_compilation_free(result)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def compare_times(library: ctypes.CDLL, file: Path, arch: str, rounds: int) -> float:
    """Prints the medians of calls that take turns, and returns their ratio."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", f"--arch={arch}", f"--options=manifest={folder}/out.json"]
        flags += ["-o", f"{folder}/out{SUFFIXES[arch]}"]
        actions: list[Callable[[], object]] = [
            partial(compile_in_process, library, file.read_bytes(), arch),
            partial(run, BUILD / "bin/gpufix", "compile", file, *flags),
        ]
        _, *samples = ([*map(milliseconds, actions)] for _ in range(1 + rounds))
    ours, command = (statistics.median(s[i] for s in samples) for i in (0, 1))
    ratio = ours / command
    print(f"{arch:8}{ours:11.1f}{command:11.1f}{ratio:7.3f}  {file.name}", flush=True)
    return ratio


def measure_growth(library: ctypes.CDLL, arch: str, compiles: int) -> int:
    """Prints the resident size after each tenth, and returns its rise from the first.

    No two modules are alike, so a table that keeps their names or constants grows.
    """
    sizes = []
    for tenth in range(10):
        for n in range(compiles * tenth // 10, compiles * (tenth + 1) // 10):
            compile_in_process(library, SMALL.format(n=n).encode(), arch)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        sizes.append(pages * resource.getpagesize() >> 10)
    growth = max(sizes) - sizes[0]
    print(f"{arch:8}{growth:7} ", *sizes, flush=True)
    return growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more neutral IR to time")
    parser.add_argument("--rounds", type=int, default=21, help="timed calls; 21")
    parser.add_argument("--compiles", type=int, default=10000, help="per chip; 10000")
    args = parser.parse_args()
    if args.rounds < 1 or args.compiles < 10:
        parser.error("it takes at least 1 round and 10 compiles")
    library = ctypes.CDLL(str(BUILD / "lib/libgpufix_compile.so"))
    library.gpufix_compile.restype = ctypes.c_void_p
    library.gpufix_compilation_code.restype = ctypes.c_void_p
    library.gpufix_compilation_diagnostics.restype = ctypes.c_char_p

    print("chip     library ms command ms  ratio  kernel")
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.ll")
        small.write_text(SMALL.format(n=1))
        ratio = max(compare_times(library, small, a, args.rounds) for a in SUFFIXES)
    for file in args.files:
        for arch in SUFFIXES:
            compare_times(library, file, arch, args.rounds)
    print(f"\nchip     growth  resident KiB after each tenth of {args.compiles}")
    growth = max(measure_growth(library, arch, args.compiles) for arch in SUFFIXES)

    targets = {
        f"a ratio of at most {RATIO_LIMIT}": ratio <= RATIO_LIMIT,
        f"growth of at most {GROWTH_LIMIT_KIB} KiB": growth <= GROWTH_LIMIT_KIB,
    }
    print()
    for target, is_met in targets.items():
        print(f"{target}: {'met' if is_met else 'MISSED'}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
