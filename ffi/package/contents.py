"""What each shipped part of nrbm is built from."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent.parent
RUST = "MIT OR Apache-2.0"
CORE = {
    "core": RUST,
    "compiler_builtins": "MIT AND Apache-2.0 WITH LLVM-exception AND (MIT OR Apache-2.0)",
}
STD = CORE | {"alloc": RUST, "std": RUST}


class Part(NamedTuple):
    package: str
    flags: str
    # The parts of Rust that are linked in, with their licences.
    runtime: dict[str, str]
    has_demo: bool = False
    has_libc: bool = False


PARTS = {
    "firmware": Part("nrbm-ffi", "--no-default-features", CORE),
    "library": Part("nrbm-ffi", "--features analysis", STD),
    "command": Part("nrbm-cli", "", STD, has_demo=True, has_libc=True),
    "wheel": Part("nrbm-python", "--features extension", STD, has_demo=True),
}


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def crates(part: Part, target: str) -> dict[tuple[str, str], str]:
    """The licence of each crate that is built, by its name and version."""
    tree = f"cargo tree --locked -p {part.package} {part.flags} -e normal,build --prefix none"
    lines = output(*tree.split(), "--target", target, "-f", "{p}|{l}|")
    found = re.findall(r"^(\S+) v([^ |]+)[^|]*\|(.*)\|", lines, re.MULTILINE)
    # Older crates write MIT/Apache-2.0.
    return {(name, own): terms.replace("/", " OR ") for name, own, terms in found}


def libc_version() -> str:
    return output("getconf", "GNU_LIBC_VERSION").split()[1]
