#!/usr/bin/env python3
"""Compile LLVM IR with the real back end, and print the assembly and what it uses.

NVPTX goes through llc and then ptxas, if there is one. AMDGPU goes through llc
and is linked to a code object.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))


class ToolError(Exception):
    """A tool failed; the arguments are its name and what it printed."""


@dataclass
class Compiled:
    """The largest figure over the module's functions, in bytes."""

    assembly: str
    frame: int
    shared: int
    # The first kernel's parameters, as (offset, size).
    parameters: list[tuple[int, int]]


def run(*command: object) -> str:
    words = [str(word) for word in command]
    environment = dict(os.environ, LLVM_DISABLE_SYMBOLIZATION="1")
    done = subprocess.run(
        words, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise ToolError(Path(words[0]).name, done.stderr)
    return done.stdout + done.stderr


def largest(pattern: str, text: str) -> int:
    return max((int(number) for number in re.findall(pattern, text)), default=0)


def ptx_parameters(ptx: str) -> list[tuple[int, int]]:
    entry = re.search(r"\.entry [^(]*\(([^)]*)\)", ptx)
    layout = []
    end = 0
    for alignment, bits, count in re.findall(
        r"\.param (?:\.align (\d+) )?\.[a-z](\d+)[^,\[]*(?:\[(\d+))?",
        entry[1] if entry else "",
    ):
        size = int(bits) // 8 * int(count or 1)
        offset = end + -end % int(alignment or size)
        layout.append((offset, size))
        end = offset + size
    return layout


def amd_parameters(assembly: str) -> list[tuple[int, int]]:
    kernel = re.search(r"\.args:(.*?)\.group_segment_fixed_size", assembly, re.DOTALL)
    fields = r"\.offset: +(\d+)\s+\.size: +(\d+)\s[^-]*?\.value_kind: +(?!hidden)\w"
    found = re.findall(fields, kernel[1] if kernel else "")
    return [(int(offset), int(size)) for offset, size in found]


def compile_ir(source: Path, arch: str, level: int = 3, link: bool = True) -> Compiled:
    """`arch` is CHIP[+FEATURE]. Without `link`, symbols may stay undefined."""
    chip, _, feature = arch.partition("+")
    llc = [LLVM_BIN / "llc", f"-O{level}", f"-mcpu={chip}", source]
    if feature:
        llc.append(f"-mattr=+{feature}")
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "out.s"), Path(folder, "out.o")
        run(*llc, "-o", text)
        assembly = text.read_text()
        if chip.startswith("gfx"):
            run(*llc, "-filetype=obj", "-o", binary)
            undefined = "--no-undefined" if link else "--unresolved-symbols=ignore-all"
            run(LLVM_BIN / "ld.lld", "-shared", undefined, binary, "-o", os.devnull)
            frame = largest(r"\.private_segment_fixed_size: +(\d+)", assembly)
            shared = largest(r"\.group_segment_fixed_size: +(\d+)", assembly)
            return Compiled(assembly, frame, shared, amd_parameters(assembly))

        if shutil.which("ptxas"):
            mode = [] if link else ["--compile-only"]
            usage = run("ptxas", "-v", *mode, f"-arch={chip}", text, "-o", binary)
            frame = largest(r"(\d+) bytes (?:stack frame|cumulative stack)", usage)
            shared = largest(r"(\d+) bytes smem", usage)
        else:
            # ptxas passes a helper's aggregate parameters on the stack too.
            frame = largest(r"__local_depot\d+\[(\d+)\]", assembly)
            frame += largest(r"\.func[^{;]*_param_\d+\[(\d+)\]", assembly)
            shared = largest(r"\.shared .*\[(\d+)\]", assembly)
        return Compiled(assembly, frame, shared, ptx_parameters(assembly))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arch", help="CHIP[+FEATURE], such as sm_90+ptx80 or gfx942")
    parser.add_argument("-O", dest="level", type=int, default=3)
    parser.add_argument(
        "--no-link", action="store_true", help="allow undefined symbols"
    )
    args = parser.parse_args()
    with tempfile.NamedTemporaryFile() as source:
        Path(source.name).write_bytes(sys.stdin.buffer.read())
        try:
            result = compile_ir(
                Path(source.name), args.arch, args.level, not args.no_link
            )
        except ToolError as error:
            sys.exit("{} failed:\n{}".format(*error.args))
    layout = " ".join(f"{offset}:{size}" for offset, size in result.parameters)
    print(result.assembly)
    print(f"frame={result.frame} shared={result.shared} parameters=[{layout}]")
    return 0


if __name__ == "__main__":
    sys.exit(main())
