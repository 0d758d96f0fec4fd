"""Checks what must hold of any rewrite, on input that makes a given pass act.

invariants.py PLUGIN FILE PASS OPTIONS

Debug info, from debugify where FILE has none, must stay valid and stay on every
kernel. Repeated runs must give the same bytes.
"""

import re
import subprocess
import sys

plugin, path, name, options = sys.argv[1:]


def opt(given, *flags):
    command = ["opt", f"-load-pass-plugin={plugin}", f"-gpufix-options={options}"]
    done = subprocess.run(
        [*command, *flags], input=given, capture_output=True, check=False
    )
    # opt only warns of invalid debug info, and strips it.
    if done.returncode != 0 or b"invalid debug info" in done.stderr:
        sys.exit(f"{path} {' '.join(flags)}\n{done.stderr.decode()}")
    return done.stdout


def check_debug(module):
    if b"!llvm.dbg.cu" not in module:
        module = opt(module, "-passes=debugify", "-S")
    for pipeline in (f"gpufix-{name}", "default<O0>", "default<O2>"):
        output = opt(module, f"-passes={pipeline}", "-verify-each", "-S")
        if b"!dbg" not in opt(output, "-S"):
            sys.exit(f"{pipeline} dropped the debug info")
        for header in re.findall(r"^define .*", output.decode(), re.MULTILINE):
            if re.search(r" (ptx|amdgpu)_kernel ", header) and ("!dbg" not in header):
                sys.exit(f"{pipeline} left a kernel with no debug info: {header}")


def check_repeat(module):
    for pipeline in ("gpufix", "default<O3>"):
        # The order of uses steers the back end, so it must repeat too.
        flags = [f"-passes={pipeline}", "-preserve-bc-uselistorder"]
        if len({opt(module, *flags) for _ in range(3)}) != 1:
            sys.exit(f"{pipeline} gives different bytes from run to run")


with open(path, "rb") as file:
    source = file.read()
skipped = f"-passes=gpufix-{name}<disable={name}>"
if opt(source, f"-passes=gpufix-{name}", "-S") == opt(source, skipped, "-S"):
    sys.exit(f"gpufix-{name} does nothing to {path}")
check_debug(source)
check_repeat(source)
