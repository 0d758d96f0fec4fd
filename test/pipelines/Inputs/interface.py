"""Prints what another module can see of a file of LLVM IR, without optimization hints."""

import re
import sys
from pathlib import Path

LOCAL = r"\b(internal|private|appending)\b"
PASSING = r"\b(?:byval|byref|sret)\([^)]*\)"

for line in sorted(Path(sys.argv[1]).read_text().splitlines()):
    if re.search(LOCAL, line.partition("(")[0]) or "@llvm." in line:
        continue
    if line.startswith("@"):
        print(line)
    elif found := re.match(r"(define|declare) .*?(@\w+)\((.*)\)", line):
        kind, name, parameters = found.groups()
        types = r"\b(?:ptr(?: addrspace\(\d\))?|i\d+|float|double|%struct\.\w+)"
        print(kind, name, *re.findall(f"{PASSING}|{types}", parameters))
