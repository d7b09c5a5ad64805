#!/usr/bin/env python3
"""Flash, instructions and AUC on a Cortex-M4F, beside a random forest exported by emlearn.

    firmware.py sick.arff [--nrbm PROGRAM]

AUC is the mean over five folds that all the models share. Size and instructions are those of models
trained on every row, compiled by the same gcc at -O2 and counted under qemu, so nothing is timed.
Needs numpy, scikit-learn, emlearn, arm-none-eabi-gcc and qemu-system-arm.
"""

import argparse
import csv
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
from program import NRBM, ROOT
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

CHECKS = ROOT / "tests/firmware"
sys.path.append(str(CHECKS))
cost, table = map(importlib.import_module, ("plain_cost", "table"))

OURS = {"default": [], "`--max-bytes 12K`": ["--max-bytes", "12K"]}
FORESTS = {"10 trees of depth 8": (10, 8), "100 trees": (100, None)}

FOREST = """#include "forest.h"
int risk_predict(const float *values, float *p) { return forest_predict_proba(values, %d, p, 2); }
"""
FOREST_COST = """#include "count.h"
int risk_predict(const float *values, float *p);
static const float rows[][%d] = {%s};
int main(void) {
  uint32_t count, most = 0, total = 0, at;
  float p[2];
  start_counting();
  for (at = 0; at < sizeof rows / sizeof *rows; at++) {
    int status;
    INSTRUCTIONS(count, status = risk_predict(rows[at], p));
    if (status != 0) return 1;
    total += count;
    if (count > most) most = count;
  }
  report("mean_row", total / at);
  report("complete_row", most);
  return 0;
}
"""


def run(*words: object) -> str:
    command = [str(word) for word in words]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def encode(columns: list[tuple[str, bool]], rows: list[list[str]]) -> Any:
    """What a forest's user must do by hand: a column for each level, and -1 for a missing number."""
    parts = []
    for at, (_, numeric) in enumerate(columns[:-1]):
        cells = [row[at] for row in rows]
        if numeric:
            parts.append([-1.0 if cell == "?" else float(cell) for cell in cells])
        else:
            levels = sorted(set(cells))[1:]
            parts += [[float(cell == level) for cell in cells] for level in levels]
    return np.array(parts, dtype=np.float32).T


def ours(nrbm: Path, data: Path, flags: list[str], folds: list[Any], work: Path) -> Any:
    """The held-out risks of each fold, and the figures."""
    columns, rows = table.read_arff(data)
    model, answers = work / "model.nrbm", work / "answers.csv"
    train = [
        "--label",
        "Class",
        "--positive",
        "sick",
        "--threads",
        "1",
        "-o",
        model,
        *flags,
    ]
    risks = []
    for fold in folds:
        for name, part in zip(("train.csv", "test.csv"), fold, strict=True):
            lines = [[name for name, _ in columns], *(rows[at] for at in part)]
            (work / name).write_text("".join(",".join(line) + "\n" for line in lines))
        run(nrbm, "train", work / "train.csv", *train)
        found = csv.DictReader(
            run(nrbm, "predict", model, work / "test.csv").splitlines()
        )
        risks.append([float(row["p_sick"]) for row in found])
    run(nrbm, "train", data, *train)
    run(nrbm, "predict", model, data, "-o", answers)
    run(nrbm, "export", model, "--format", "c99", "-o", work / "risk.c")
    header = run(sys.executable, CHECKS / "table.py", data, answers, work / "risk.h")
    (work / "table.h").write_text(header)
    return risks, cost.measure(work)


def forest(
    shape: tuple[int, int | None], x: Any, y: Any, folds: list[Any], work: Path
) -> Any:
    """As `ours`. Its C is emlearn's inline form, which averages votes, so votes are what is judged."""
    model = RandomForestClassifier(shape[0], max_depth=shape[1], random_state=0)
    risks = []
    for train, test in folds:
        trees = model.fit(x[train], y[train]).estimators_
        risks.append(np.mean([tree.predict(x[test]) for tree in trees], axis=0))
    converted = emlearn.convert(model.fit(x, y), method="inline", dtype="float")
    converted.save(file=str(work / "forest.h"), name="forest")
    source, counter = work / "forest.c", work / "forest_cost.c"
    source.write_text(FOREST % x.shape[1])
    rows = ",".join("{" + ",".join(f"{value}f" for value in row) + "}" for row in x)
    counter.write_text(FOREST_COST % (x.shape[1], rows))
    options = ["-w", "-I", str(CHECKS), "-I", emlearn.includedir]
    flash = cost.flash(source, ["risk_predict"], *options)
    return risks, {"flash": flash} | cost.counts(work, counter, source, *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--nrbm", type=Path, default=NRBM)
    arguments = parser.parse_args()
    columns, rows = table.read_arff(arguments.data)
    x, y = encode(columns, rows), np.array([row[-1] == "sick" for row in rows])
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(x, y))

    def show(name: str, risks: list[Any], figures: dict[str, int]) -> None:
        pairs = list(zip(folds, risks, strict=True))
        auc = np.mean([roc_auc_score(y[test], own) for (_, test), own in pairs])
        brier = np.mean(
            [np.mean((y[test] - np.array(own)) ** 2) for (_, test), own in pairs]
        )
        sizes = (f"{figures[key]:,}" for key in ("flash", "mean_row", "complete_row"))
        print(f"| {name} | {auc:.4f} | {brier:.4f} | {' | '.join(sizes)} |", flush=True)

    print("| Model | AUC | Brier | Flash | Mean row | Dearest complete row |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in FORESTS.items():
            show(f"emlearn, {name}", *forest(shape, x, y, folds, Path(folder)))
        for name, flags in OURS.items():
            show(
                f"nrbm, {name}",
                *ours(arguments.nrbm, arguments.data, flags, folds, Path(folder)),
            )


if __name__ == "__main__":
    main()
