"""Check the manual.

    docs.py links                   every link and anchor in the Markdown files
    docs.py examples NRBM PREFIX    the worked examples, with this binary and installed C library

The examples need NRBM_DATA, and a C compiler.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# Each page, and the heading of a section whose commands run in order in an empty folder.
EXAMPLES = [
    ("walkthrough.md", "From a table to C"),
    ("walkthrough.md", "Another hospital: from Cleveland to Hungary"),
    ("blanks.md", "An example"),
    ("features.md", "An example"),
    ("stability.md", "An example"),
    ("times.md", "An example"),
]


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def broken_links() -> Iterator[str]:
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: {link} leads nowhere"


def wrong_output(page: str, heading: str, nrbm: Path, prefix: Path) -> Iterator[str]:
    """Each line of a `text` block must start a line of the last `sh` block's output."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1]
    script, expected = ["set -e"], list[list[str]]()
    for language, text in BLOCK.findall(section.split("\n## ")[0]):
        if language == "c":
            script.append(f"cat > risk.c <<'END'\n{text}END")
        elif language == "sh":
            script.append(f"printf '\\f'\n{text}")
            expected.append([])
        else:
            expected[-1] += text.splitlines()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "examples").symlink_to(ROOT / "examples")
        (folder / "nrbm").symlink_to(nrbm)
        # The library is built already, so installing it is only a link to its folder.
        (folder / "install.sh").write_text(f"#!/bin/sh\nln -s '{prefix}' \"$3\"\n")
        (folder / "install.sh").chmod(0o755)
        run = subprocess.run(
            ["bash", "-c", "\n".join(script)],
            cwd=folder,
            env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if run.returncode != 0:
        yield f"{page}, {heading}: a command failed:\n{run.stdout}"
        return
    for lines, output in zip(expected, run.stdout.split("\f")[1:], strict=True):
        for line in filter(None, lines):
            pattern = ".*".join(map(re.escape, line.split("...")))
            if not re.search(rf"^{pattern}( |$)", output, re.MULTILINE):
                yield f"{page}, {heading}: the output lacks this line:\n{line}"


def main() -> None:
    match sys.argv[1:]:
        case ["links"]:
            faults = list(broken_links())
        case ["examples", nrbm, prefix]:
            paths = Path(nrbm).resolve(), Path(prefix).resolve()
            faults = [
                fault
                for example in EXAMPLES
                for fault in wrong_output(*example, *paths)
            ]
        case _:
            sys.exit(__doc__)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
