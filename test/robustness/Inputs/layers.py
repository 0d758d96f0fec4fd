"""Prints each include under a folder that goes up a layer, or into another pass."""

import re
import sys
from pathlib import Path

LAYERS = ["Support", "Target", "Analysis", "Transforms", "Passes"]
INCLUDE = re.compile(rf'^#include "((?:{"|".join(LAYERS)})/.*)"', re.MULTILINE)

root = Path(sys.argv[1])
for file in sorted([*root.glob("*/**/*.cpp"), *root.glob("*/**/*.h")]):
    own = file.relative_to(root)
    for included in INCLUDE.findall(file.read_text()):
        layer, folder, *rest = included.split("/")
        is_above = LAYERS.index(layer) > LAYERS.index(own.parts[0])
        if is_above or (layer == "Passes" and rest and folder != own.parts[1]):
            print(f"{own} includes {included}")
