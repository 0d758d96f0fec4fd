"""Read a cubin, and print each kernel's number of instructions, without padding.

Fail if marker_NAME has more than cuda_NAME.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

# From sm_70 on, an instruction has 16 bytes and starts with 12 bits of opcode.
NOP = 0x918

cubin = Path(sys.argv[1]).read_bytes()
sections = subprocess.check_output(["llvm-readelf", "-SW", sys.argv[1]], text=True)
counts: dict[str, int] = {}
for name, start, size in re.findall(
    r" \.text\.(\w+) +PROGBITS +\w+ (\w+) (\w+)", sections
):
    code = cubin[int(start, 16) :][: int(size, 16)]
    counts[name] = sum(w & 0xFFF != NOP for (w,) in struct.iter_unpack("<H14x", code))

assert counts
for name, count in sorted(counts.items()):
    print(name, count)
    if name.startswith("marker_") and count > counts[name.replace("marker", "cuda")]:
        sys.exit(f"{name} has more instructions than with CUDA's intrinsics")
