"""Fail if a module of the hosted library imports from a higher floor, or in a circle.

The floors are the `mod` lines of its lib.rs, lowest first. Tests may import anything.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ModulePath = tuple[str, ...]

SOURCE = Path(__file__).parents[1] / "lab/floors/src"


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
    """A path from the crate's root, or nothing if it does not leave its module."""
    if path[0] == "crate":
        return path[1:]
    steps = path.count("super")
    return home[:-steps] + path[steps:] if steps else ()


def faults(source: Path) -> Iterator[str]:
    """Each import that breaks the rule."""
    floors = re.findall(r"^mod (\w+);", code(source / "lib.rs"), re.MULTILINE)
    # A floor offers some items under its own name: these are the modules that they come from.
    origins: dict[tuple[str, ...], tuple[str, ...]] = {
        (floor, path[-1]): (floor, path[0])
        for floor in floors
        for path in paths(code(source / floor / "mod.rs"))
    }
    imports: dict[ModulePath, set[ModulePath]] = {}
    for file in sorted(source.glob("*/**/*.rs")):
        home = tuple(
            part
            for part in file.relative_to(source).with_suffix("").parts
            if part != "mod"
        )
        if any(part.endswith("tests") for part in home):
            continue
        for target in filter(
            None, (absolute(path, home) for path in paths(code(file)))
        ):
            if target[0] not in floors[: floors.index(home[0]) + 1]:
                yield f"{file}: {'::'.join(target)} is not on this floor or a lower one"
            module = origins.get((target[0], *target[1:2]), target[:2])
            if module != home[:2]:
                imports.setdefault(home[:2], set()).add(module)
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as circle:
        yield "a circle of imports: " + " <- ".join(
            "::".join(step) for step in circle.args[1]
        )


if __name__ == "__main__":
    sys.exit("\n".join(faults(SOURCE)) or None)
