"""Usage: mgpu_signatures.py EMITTED.ll HEADER.ll

Prints each mgpu function that the first file declares, and whether the second
gives it the same types.
"""

import re
import sys
from pathlib import Path


def signatures(file: str) -> dict[str, list[str]]:
    pattern = r"^declare .*?(\w+) @(mgpu\w+)\((.*)\)"
    return {
        name: [result, *(part.split()[0] for part in parameters.split(",") if part)]
        for result, name, parameters in re.findall(
            pattern, Path(file).read_text(), re.MULTILINE
        )
    }


emitted, header = map(signatures, sys.argv[1:])
for name, types in sorted(emitted.items()):
    print(name, "agrees" if header.get(name) == types else f"differs: {types}")
print(len(emitted), "functions")
