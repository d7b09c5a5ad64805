"""Measures a plain C export on a Cortex-M4F and a Cortex-M0+, and fails past any limit that is given.

    plain_cost.py FOLDER [FIGURE=LIMIT...]

FOLDER holds risk.c, risk.h and table.h. Code is all of the flash that linking them adds, the C
library's helpers included, less the tables. The stack is the compiler's figure for each function,
summed along the deepest chain of calls. The Cortex-M0+'s code, with its own library, is counted on the
Cortex-M4F's board, which has the timer and runs all of its instructions.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
BOARDS = HERE.parent.parent / "examples/firmware"
COMPILER = (
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"
)
OPTIONS = ["-std=c99", "-O2", "-ffunction-sections", "-fdata-sections"]
# newlib's are leaves, which save at most this much.
LIBRARY_FRAMES = {"memset": 16, "memcpy": 16}


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)


def flash(source: Path, entries: list[str], *options: str) -> int:
    """The bytes that these functions need, with all that they call."""
    image = source.with_suffix(".alone.elf")
    roots = [f"-Wl,-e,{entries[0]}", *(f"-Wl,-u,{entry}" for entry in entries)]
    link = ["-nostartfiles", "-Wl,--gc-sections", *roots, "-lm"]
    output(*COMPILER.split(), *OPTIONS, *options, source, *link, "-o", image)
    text, data, bss = map(int, output("arm-none-eabi-size", image).split()[6:9])
    if data + bss != 0:
        sys.exit(f"{source} needs static RAM")
    return text


def stack(source: Path, *options: str) -> int:
    """A bound for any of its functions. Recursion, or a frame of varying size, is an error."""
    graph = source.with_suffix(".ci")
    arguments = ["-c", "-fcallgraph-info=su", "-o", str(source.with_suffix(".o"))]
    output(*COMPILER.split(), *OPTIONS, *options, source, *arguments)
    text = graph.read_text()
    sizes = re.findall(r'title: "([^"]+)" label: "[^"]*\\n(\d+) bytes \(static\)', text)
    frames = LIBRARY_FRAMES | {name: int(size) for name, size in sizes}
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', text)

    def depth(name: str) -> int:
        below = (depth(callee) for caller, callee in calls if caller == name)
        return frames[name] + max(below, default=0)

    return max(map(depth, frames))


def counts(
    folder: Path, *sources: Path | str, processor: str = "cortex-m4f"
) -> dict[str, int]:
    """What a program that includes count.h reports."""
    image = folder / "cost.elf"
    output(BOARDS / "build.sh", processor, image, *sources, "-O2", "-I", folder)
    lines = output(BOARDS / "run.sh", "cortex-m4f", image, "-icount", "shift=7")
    return {name: int(count) for name, count in map(str.split, lines.splitlines())}


def measure(folder: Path) -> dict[str, int]:
    source = folder / "risk.c"
    header = (folder / "risk.h").read_text()
    tables = int(re.findall(r"RISK_TABLE_BYTES (\d+)", header)[0])
    whole = flash(source, ["risk_predict", "risk_decide", "risk_self_test"])
    sizes = {"flash": whole, "tables": tables, "code": whole - tables}
    program = HERE / "plain_cost.c", source
    figures = sizes | {"stack": stack(source)} | counts(folder, *program)
    # With floats, that processor's rows would take minutes to count.
    if "RISK_INTEGER" in header:
        figures |= {
            f"m0_{name}": count
            for name, count in counts(
                folder, *program, processor="cortex-m0plus-counted"
            ).items()
        }
    figures["worst_to_complete"] = -(-figures["worst_row"] // figures["complete_row"])
    return figures


def hold(figures: dict[str, int], limits: list[str]) -> None:
    """Prints the figures, and exits if one is past its limit."""
    most = {name: int(limit) for name, limit in (one.split("=") for one in limits)}
    for name, figure in figures.items():
        print(f"{name:18}{figure:9}" + (f" of {most[name]}" if name in most else ""))
    past = [name for name in most if not 0 < figures[name] <= most[name]]
    if past:
        sys.exit(f"past its limit, or not measured: {', '.join(past)}")


if __name__ == "__main__":
    hold(measure(Path(sys.argv[1])), sys.argv[2:])
