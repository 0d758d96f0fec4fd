"""Checks each pass's example in docs/passes.md against the plugin, a line a pass.

The first block under a pass's heading is a module, with opt's flag in its first
line. The second has lines of the output, the messages or the files written.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import HEADING, ROOT, find_missing, read_blocks, read_prose

PAGE = "docs/passes.md"


def check(name, plugin):
    blocks = [b.text for b in read_blocks(PAGE) if b.heading == name]
    if len(blocks) != 2 or not re.match(rf"; -passes='{name}[<']", blocks[0]):
        return "has no example"
    before, after = blocks
    flags = shlex.split(before.splitlines()[0].removeprefix(";"))
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["opt", f"-load-pass-plugin={plugin}", "-S", *flags],
            input=before,
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        files = "".join(file.read_text() for file in Path(folder).iterdir())
    if missing := find_missing(after, done.stderr + done.stdout + files):
        print(done.stderr + done.stdout + files, file=sys.stderr)
        return f"does not give: {missing}"
    if done.returncode != int(after.startswith("error:")):
        return f"exits with {done.returncode}"
    return "as shown"


def main():
    for heading in HEADING.findall(read_prose(ROOT / PAGE)):
        if heading.startswith("gpufix-"):
            print(heading, check(heading, plugin=sys.argv[1]))


if __name__ == "__main__":
    main()
