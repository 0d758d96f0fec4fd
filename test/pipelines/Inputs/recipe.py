"""Runs the commands under one heading of docs/pipelines.md, in a fresh folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[3] / "docs"


def read_recipes():
    sections = re.split(
        r"^## (.*)\n", (DOCS / "pipelines.md").read_text(), flags=re.MULTILINE
    )
    return {
        heading: "".join(
            re.findall(r"^```sh\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)
        )
        for heading, text in zip(sections[1::2], sections[2::2], strict=True)
    }


def main():
    recipes = read_recipes()
    if sys.argv[1:] == ["--untested"]:
        tests = "".join(p.read_text() for p in Path(__file__).parents[1].glob("*.test"))
        for heading, commands in recipes.items():
            if commands and f"%recipe '{heading}'" not in tests:
                print(heading)
        return 0
    heading, folder = sys.argv[1:]
    if not recipes.get(heading):
        sys.exit(f"no commands under '{heading}'")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(DOCS / "examples/pipelines", folder)
    shell = ["bash", "-euo", "pipefail", "-c", recipes[heading]]
    return subprocess.run(shell, cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
