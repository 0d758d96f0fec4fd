"""Where the source tree, the build and the system's Python are."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GPUFIX_BUILD_DIR", "build")
PLUGIN = BUILD / "lib/libgpufix.so"


def python_with(*modules: str) -> str | None:
    """A Python that has these modules. The system's packages are not for every one."""
    probe = f"import importlib.util as u; assert all(map(u.find_spec, {modules}))"
    found = [shutil.which(name) for name in ("/usr/bin/python3", "python3")]
    for python in filter(None, found):
        done = subprocess.run([python, "-c", probe], capture_output=True, check=False)
        if done.returncode == 0:
            return python
    return None
