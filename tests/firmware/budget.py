"""Measures what prediction costs in a Cortex-M4F image, and fails past the budget.

    budget.py EVERY_ROW.elf STACK_BYTES [CODE_KIB]

Code is all that is in flash but the model and the test's table: the library, the C library's
helpers, start-up and the test itself. RAM is all static data, and the deepest that the stack went.
"""

import subprocess
import sys

CODE_BUDGET = 1024 * int(sys.argv[3] if len(sys.argv) > 3 else 54)
RAM_BUDGET = 4 * 1024


def lines_of(tool: str, *arguments: str) -> list[list[str]]:
    output = subprocess.check_output([f"arm-none-eabi-{tool}", *arguments], text=True)
    return [line.split() for line in output.splitlines()]


def main() -> None:
    image, stack = sys.argv[1], int(sys.argv[2])
    text, data, bss = map(int, lines_of("size", image)[1][:3])
    sizes = {
        line[3]: int(line[1], 16)
        for line in lines_of("nm", "-S", image)
        if len(line) == 4
    }
    model, table = (
        sizes["model_file"],
        sum(sizes[s] for s in sizes if s.startswith("table_")),
    )
    code, ram = text + data - model - table, data + bss + stack
    print(f"code {code} of {CODE_BUDGET} bytes, beside a model of {model}")
    print(f"RAM {ram} of {RAM_BUDGET} bytes, of which the stack is {stack}")
    if stack == 0 or code > CODE_BUDGET or ram > RAM_BUDGET:
        sys.exit(
            "prediction on Cortex-M4F is past its budget, or its stack was not measured"
        )


if __name__ == "__main__":
    main()
