"""Prints what is wrong in the manual under a root, a line a finding."""

import re
import shlex
import sys
from pathlib import Path

from manual import HEADING, NOT_RUN, list_pages, read_blocks, read_prose

# Any other would let commands go unnoticed.
LANGUAGES = {
    "c",
    "cmake",
    "cpp",
    "fortran",
    "json",
    "llvm",
    "mlir",
    "python",
    "rust",
    "sh",
    "text",
}


def find_tested(root):
    """The pages and headings that RUN lines give to recipe.py."""
    tested = set()
    for test in [*root.glob("test/docs/*.test"), *root.glob("test/pipelines/*.test")]:
        text = re.sub(r"\\\nRUN:", "", test.read_text())
        text = text.replace("%recipe ", "%manual docs/pipelines.md ")
        for page, headings in re.findall(
            r"(?m)^RUN:.*%manual (\S+)((?: +'[^']*')+)", text
        ):
            tested.update((page, heading) for heading in shlex.split(headings))
    return tested


def audit_blocks(root):
    tested = find_tested(root)
    blocks = [block for page in list_pages(root) for block in read_blocks(page, root)]
    for block in blocks:
        where = f"{block.page}, under '{block.heading}'"
        if block.language not in LANGUAGES:
            yield f"{where}: unknown language '{block.language}'; commands are sh"
        elif block.language == "sh" and not (
            block.excuse() or (block.page, block.heading) in tested
        ):
            yield f"{where}: give the block a test, or a reason in manual.py's NOT_RUN"
    for page, start in sorted(NOT_RUN.keys() - {block.excuse() for block in blocks}):
        yield f"{page} has no block '{start}'; take it out of NOT_RUN"


def list_anchors(path):
    """As GitHub makes them, for headings that do not repeat."""
    return {
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(read_prose(path))
    }


def audit_links(root):
    for page in list_pages(root):
        prose = re.sub(r"`[^`\n]*`", "", read_prose(root / page))
        for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", prose):
            file, _, anchor = link.partition("#")
            target = (root / page).parent / file if file else root / page
            if not target.exists():
                yield f"{page}: {link}: no such file"
            elif anchor and anchor not in list_anchors(target):
                yield f"{page}: {link}: no such heading"
    readme = read_prose(root / "README.md")
    for page in list_pages(root)[1:]:
        if f"]({page})" not in readme:
            yield f"README.md does not link {page}"


def audit_messages(root):
    """Each key word in the tables of diagnostics is in a string of the plugin."""
    source = "".join(file.read_text() for file in root.glob("plugin/**/*.cpp"))
    source = re.sub(r'"\s+"', "", re.sub(r"(?m)^\s*//.*", "", source))
    strings = "\n".join(re.findall(r'"(?:[^"\\\n]|\\.)*"', source))
    page = read_prose(root / "docs/diagnostics.md")
    for heading in ("Errors", "Warnings"):
        table = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        for cell in re.findall(r"(?m)^\| (`.*?) \|", table):
            for words in re.findall(r"`(.*?)`", cell):
                if not all(part in strings for part in words.split(" … ")):
                    yield f"no message has '{words}'"


def audit_excerpts(root):
    """These pages show only code that their examples have."""
    for name in ("jit", "tutorial"):
        files = filter(Path.is_file, root.glob(f"docs/examples/{name}/*"))
        examples = " ".join(word for file in files for word in file.read_text().split())
        for block in read_blocks(f"docs/{name}.md", root):
            is_code = block.language not in ("sh", "text")
            if is_code and " ".join(block.text.split()) not in examples:
                yield f"no example has the code under '{block.heading}'"


if __name__ == "__main__":
    audits = {
        "blocks": audit_blocks,
        "links": audit_links,
        "messages": audit_messages,
        "excerpts": audit_excerpts,
    }
    name, root = sys.argv[1:]
    for finding in audits[name](Path(root)):
        print(finding)
