"""Fail if a module of the hosted library imports from a later layer, or if its files import in a circle.

The layers are the `mod` lines of its lib.rs, lowest first. Tests may import anything.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ModulePath = tuple[str, ...]

SOURCE = Path(__file__).parents[1] / "lab/src"


def code(file: Path) -> str:
    """A file without its comments and its closing module of tests."""
    return re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]\nmod tests {")[0])


def paths(text: str) -> Iterator[ModulePath]:
    """Every path in some code, with groups such as `a::{b, c}` written out."""
    group = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")

    def spread(found: re.Match[str]) -> str:
        return ", ".join(
            found[1] + part.strip() for part in found[2].split(",") if part.strip()
        )

    while group.search(text):
        text = group.sub(spread, text)
    return (tuple(path.split("::")) for path in re.findall(r"\w+(?:::\w+)+", text))


def absolute(path: ModulePath, home: ModulePath) -> ModulePath:
    """A path from the crate's root."""
    if path[0] == "crate":
        return path[1:]
    steps = path.count("super")
    return home[: len(home) - steps] + path[steps:]


def modules(source: Path) -> dict[ModulePath, str]:
    """The code of each module that is not a test."""
    found = {}
    for file in sorted(source.rglob("*.rs")):
        parts = file.relative_to(source).with_suffix("").parts
        if not any(part.endswith("tests") for part in parts):
            found[tuple(p for p in parts if p not in ("mod", "lib"))] = code(file)
    return found


def faults(source: Path) -> Iterator[str]:
    """Each import that breaks the rule."""
    texts, offer = modules(source), re.compile(r"^pub\S* use [^;]*;", re.MULTILINE)
    layers = re.findall(r"^(?:pub )?mod (\w+);", texts[()], re.MULTILINE)
    offered = {
        (*home, path[-1]): absolute(path, home)
        for home, text in texts.items()
        for path in paths(" ".join(offer.findall(text)))
    }

    def origin(path: ModulePath) -> ModulePath:
        """The module that declares an item, even if another one offers it."""
        module = max((m for m in texts if path[: len(m)] == m), key=len)
        item = path[: len(module) + 1]
        is_passed_on = item != module and offered.get(item, item) != item
        return origin(offered[item]) if is_passed_on else module

    imports: dict[ModulePath, set[ModulePath]] = {}
    for home, text in texts.items():
        for path in paths(offer.sub("", text)):
            target = origin(absolute(path, home))
            if home and target and layers.index(target[0]) > layers.index(home[0]):
                yield f"{'::'.join(home)} imports {'::'.join(target)}, of a later layer"
            if target and target != home:
                imports.setdefault(home, set()).add(target)
    while True:
        try:
            return graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1]
            yield "a circle of imports: " + " <- ".join(map("::".join, circle))
            imports[circle[1]].remove(circle[0])


if __name__ == "__main__":
    sys.exit("\n".join(faults(SOURCE)) or None)
