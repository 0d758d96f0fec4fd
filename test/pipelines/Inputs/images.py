"""Prints each device image's symbols in an OpenMP program; none may be undefined."""

import re
import struct
import subprocess
import sys
from pathlib import Path

program = Path(sys.argv[1]).read_bytes()
images = {}
# The header of LLVM's offload binary, in its first version.
for header in re.finditer(b"\x10\xff\x10\xad\x01\0\0\0", program):
    data = program[header.start() :]
    (entry,) = struct.unpack_from("<Q", data, 16)
    start, size = struct.unpack_from("<QQ", data, entry + 24)
    chip = re.search(rb"sm_\d+|gfx\w+", data[:start])[0].decode()
    images[chip] = data[start : start + size]

for chip, image in sorted(images.items()):
    assert image.startswith(b"\x7fELF"), f"the image for {chip} is not machine code"
    listed = subprocess.check_output(["llvm-nm", "-"], input=image).decode()
    # NVIDIA's driver defines these as it loads the image.
    loaded = r" U (vprintf|malloc|free|DynamicSharedBuffer|\.nv\.\S+)$"
    for line in listed.splitlines():
        assert " U " not in line or re.search(loaded, line), f"{chip} lacks {line}"
        print(chip, line[17:])
