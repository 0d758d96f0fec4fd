#!/usr/bin/env python3
"""Compile LLVM IR with the real back end, and print the assembly and what it uses.

NVPTX goes through llc and then ptxas, if there is one. AMDGPU goes through llc
and is linked to a code object.
"""

import argparse
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from command.backend import (
    AMD_FRAME,
    AMD_SHARED,
    PTXAS_FRAME,
    PTXAS_SHARED,
    Target,
    assemble_ptx,
    largest,
    link_hsaco,
    llc,
)
from command.tools import ToolError


@dataclass
class Compiled:
    """The largest figure over the module's functions, in bytes."""

    assembly: str
    frame: int
    shared: int
    # The first kernel's parameters, as (offset, size).
    parameters: list[tuple[int, int]]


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
    ir, target = source.read_bytes(), Target.parse(arch)
    code = llc(ir, target, level)
    assembly = code.decode()
    if target.is_amd:
        link_hsaco(ir, target, level, link)
        frame = largest(AMD_FRAME, assembly)
        shared = largest(AMD_SHARED, assembly)
        return Compiled(assembly, frame, shared, amd_parameters(assembly))

    if shutil.which("ptxas"):
        log = assemble_ptx(code, target, link)[1]
        frame, shared = largest(PTXAS_FRAME, log), largest(PTXAS_SHARED, log)
    else:
        # ptxas passes a helper's aggregate parameters on the stack too.
        frame = largest(r"__local_depot\d+\[(\d+)\]", assembly)
        frame += largest(r"\.func[^{;]*_param_\d+\[(\d+)\]", assembly)
        shared = sum(map(int, re.findall(r"\.shared .*\[(\d+)\]", assembly)))
    return Compiled(assembly, frame, shared, ptx_parameters(assembly))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arch", help="CHIP[+FEATURE], such as sm_90+ptx80 or gfx942")
    parser.add_argument("-O", dest="level", type=int, default=3)
    parser.add_argument(
        "--no-link", action="store_true", help="allow undefined symbols"
    )
    args = parser.parse_args()
    try:
        result = compile_ir(Path("/dev/stdin"), args.arch, args.level, not args.no_link)
    except ToolError as error:
        sys.exit("{} failed:\n{}".format(*error.args))
    layout = " ".join(f"{offset}:{size}" for offset, size in result.parameters)
    print(result.assembly)
    print(f"frame={result.frame} shared={result.shared} parameters=[{layout}]")
    return 0


if __name__ == "__main__":
    sys.exit(main())
