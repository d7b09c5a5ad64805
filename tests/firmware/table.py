"""Turns an ARFF file and the command line's predictions for it into a C header.

    table.py DATA.arff PREDICTIONS.csv [risk.h] > table.h

Given the header of a plain C export, the values are the floats that it takes.
It shares no code with nrbm. Numbers are copied as text, so it is the C compiler that rounds them.
"""

import csv
import json
import re
import sys
from pathlib import Path

FLAGS = {"missing": 1, "unseen": 2, "out_of_range": 4, "invalid": 8, "unfamiliar": 16}


def read_arff(path: Path) -> tuple[list[tuple[str, bool]], list[list[str]]]:
    """Each column's name and whether it is numeric, and the rows."""
    lines = [line.strip() for line in path.read_text().splitlines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    data = [line.lower() for line in lines].index("@data")
    attributes = (
        re.match(r"(?i)@attribute\s+('.*?'|\S+)\s+(.)", line) for line in lines[:data]
    )
    columns = [(found[1].strip("'"), found[2] != "{") for found in attributes if found]
    return columns, [
        [cell.strip(" '") for cell in line.split(",")] for line in lines[data + 1 :]
    ]


def initialiser(cell: str, numeric: bool) -> str:
    if cell == "?":
        return "{NRBM_VALUE_MISSING, 0, 0, NULL}"
    if numeric:
        return f"{{NRBM_VALUE_NUMBER, 0, {cell if '.' in cell else cell + '.'}, NULL}}"
    return f"{{NRBM_VALUE_TEXT, 0, 0, {json.dumps(cell)}}}"


def macro(*names: str) -> str:
    return "_".join(re.findall("[A-Z0-9]+", " ".join(("RISK", *names)).upper()))


def plain_initialiser(cell: str, name: str, numeric: bool, header: str) -> str:
    if cell == "?":
        return "RISK_MISSING"
    if numeric:
        return f"(float){float(cell)}"
    level = macro("LEVEL", name, cell)
    return level if f"#define {level} " in header else "RISK_UNSEEN"


def answer(row: dict[str, str], classes: list[str]) -> str:
    digits = (row[f"p_{name}"] for name in classes)
    probabilities = ", ".join(
        p + ("f" if re.search("[.e]", p) else ".f") for p in digits
    )
    flags = sum(
        {FLAGS[flag.partition(":")[0]] for flag in row["flags"].split(";") if flag}
    )
    return f"{{{{{probabilities}}}, {classes.index(row['prediction'])}, {flags}}}"


def array(declaration: str, items: list[str]) -> None:
    print(f"static const {declaration} = {{", ",\n".join(items), "};", sep="\n")


def main() -> None:
    columns, rows = read_arff(Path(sys.argv[1]))
    predictions = list(csv.DictReader(Path(sys.argv[2]).read_text().splitlines()))
    classes = [
        name.removeprefix("p_") for name in predictions[0] if name.startswith("p_")
    ]
    assert len(rows) == len(predictions)

    header = Path(sys.argv[3]).read_text() if len(sys.argv) > 3 else None
    values: dict[str, int] = {}
    cells = []
    for row in rows:
        items = []
        for cell, (name, numeric) in zip(row, columns, strict=True):
            if header is None:
                place, text = "", initialiser(cell, numeric)
            elif f"#define {macro('COLUMN', name)} " in header:
                place = f"[{macro('COLUMN', name)}]="
                text = plain_initialiser(cell, name, numeric, header)
            else:
                continue
            items.append(f"{place}{values.setdefault(text, len(values))}")
        cells.append("{" + ",".join(items) + "}")

    if header is None:
        longest = max(len(name.encode()) for name, _ in columns)
        array(
            f"char table_columns[][{longest + 1}]",
            [json.dumps(name) for name, _ in columns],
        )
    array(f"{'float' if header else 'nrbm_value'} table_values[]", list(values))
    array(f"uint16_t table_cells[][{len(items)}]", cells)
    fields = f"float probabilities[{len(classes)}]; uint8_t class_index, flags;"
    array(
        f"struct {{ {fields} }} table_answers[]",
        [answer(row, classes) for row in predictions],
    )


if __name__ == "__main__":
    main()
