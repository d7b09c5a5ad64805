"""Prints the licences of everything in a shipped part of nrbm.

licences.py firmware|library|command|wheel TARGET
"""

import html
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from contents import PARTS, ROOT, Part, crates, libc_version, output

NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def texts_in(folder: Path) -> list[str]:
    """A crate's own notices, and those of any C library that it holds."""
    files = [*folder.glob("*"), *folder.glob("*/*")]
    notices = [file for file in files if file.is_file() and NOTICE.match(file.name)]
    return [file.read_text(errors="replace").strip() for file in sorted(notices)]


def notices(part: Part, target: str) -> Iterator[tuple[str, str]]:
    """What each is for, and its text."""
    about = output(
        *["cargo", "metadata", "--locked", "--all-features", "--format-version", "1"]
    )
    packages = {(p["name"], p["version"]): p for p in json.loads(about)["packages"]}
    rust = Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust")
    for crate, terms in sorted(crates(part, target).items()):
        package, title = packages[crate], f"{' '.join(crate)} ({terms})"
        if package["source"] is None:
            continue
        texts = texts_in(Path(package["manifest_path"]).parent)
        if not texts:
            # Its package has no notice, so the standard text stands for one.
            title += f", by {', '.join(package['authors']) or 'its authors'}"
            standard = rust.glob("licenses/*.txt")
            texts = [own.read_text() for own in standard if own.stem in terms.split()]
        if not texts:
            sys.exit(f"there is no text of the licence of {title}")
        yield from ((title, text) for text in texts)
    page = (rust / "COPYRIGHT-library.html").read_text()
    words = html.unescape(re.sub(r"<[^>]*>", "", page))
    yield "Rust's standard library", re.sub(r"\n\s*\n", "\n\n", words).strip()
    if part.has_demo:
        yield "The demo's data", (ROOT / "cli/data/README.md").read_text()
    if part.has_libc:
        title = (
            f"The GNU C Library {libc_version()} (LGPL-2.1-or-later), linked statically. "
            "To link another version, run package.sh in nrbm's source"
        )
        for file in ("doc/libc6/copyright", "common-licenses/LGPL-2.1"):
            yield title, Path("/usr/share", file).read_text()


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    titles = defaultdict(list)
    for title, text in notices(PARTS[sys.argv[1]], sys.argv[2]):
        titles[text].append(title)
    for text, own in titles.items():
        print("=" * 78, *own, "-" * 78, text, "", sep="\n")


if __name__ == "__main__":
    main()
