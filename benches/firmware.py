#!/usr/bin/env python3
"""Models in whole numbers beside tuned trees, on a Cortex-M4F and a Cortex-M0+, as a Markdown table.

    firmware.py MEDICAL_FOLDER [--nrbm PROGRAM]

AUC is the mean over five folds that all the models share, and the trees are tuned within each. Size and
instructions are those of models trained on every row, compiled by the same gcc at -O2 and counted under
qemu, so nothing is timed. The trees are handed their rows encoded, and LightGBM stops at the log-odds.
Needs numpy, pandas, scikit-learn, lightgbm, emlearn, arm-none-eabi-gcc and qemu-system-arm.
"""

import argparse
import importlib
import io
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from program import NRBM, ROOT
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold

CHECKS = ROOT / "tests/firmware"
sys.path.append(str(CHECKS))
cost, table = map(importlib.import_module, ("plain_cost", "table"))

# The held-out risks of each fold, and the figures on the boards.
Result = tuple[list[Any], dict[str, int]]

# Each table's file, its label, the label's negative value, and the columns that are known only afterwards.
TABLES = {
    "sick": ("sick.arff", "Class", "negative", []),
    "heart": ("heart.csv", "num", "0", []),
    "Pima": ("pima.csv", "class", "0", []),
    "ILPD": ("ilpd.csv", "Selector", "2", []),
    "Ljubljana": ("breast-cancer.arff", "Class", "no-recurrence-events", []),
    "GBSG2": ("GBSG2.arff", "cens", "0", ["time"]),
    "Rotterdam": ("rotterdam.csv", "recur", "0", ["pid", "rtime", "dtime", "death"]),
}
OURS = {"`--integer`": [], "with `--max-bytes 3K`": ["--max-bytes", "3K"]}
FIGURES = ["flash", "stack", "mean_row", "any_row", "m0_mean_row", "m0_any_row"]

COUNTER = """#include "count.h"
float risk_predict(const float *values);
static const float rows[][%d] = {%s};
int main(void) {
  uint32_t count, most = 0, total = 0, at;
  start_counting();
  for (at = 0; at < sizeof rows / sizeof *rows; at++) {
    INSTRUCTIONS(count, risk_predict(rows[at]));
    total += count;
    if (count > most) most = count;
  }
  report("mean_row", total / at);
  report("any_row", most);
  return 0;
}
"""


def run(*words: object) -> str:
    command = [str(word) for word in words]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def read(
    path: Path, label: str, negative: str, later: list[str]
) -> tuple[pd.DataFrame, Any]:
    if path.suffix == ".arff":
        columns, rows = table.read_arff(path)
        text = pd.DataFrame(rows, columns=[name for name, _ in columns]).to_csv(
            index=False
        )
    else:
        text = path.read_text()
    X = pd.read_csv(io.StringIO(text), na_values="?", dtype={label: str})
    return X.drop(columns=[label, *later]), (X[label] != negative).to_numpy()


def arff(X: pd.DataFrame, y: Any) -> str:
    """With plain names for the levels, so that their macros in C are easy to find."""
    lines, cells = ["@relation rows"], X.assign(outcome=np.where(y, "yes", "no"))
    for name in cells:
        kind = "numeric"
        if not pd.api.types.is_numeric_dtype(cells[name]):
            cells[name] = cells[name].map(
                lambda own: str(own).replace("<=", "to").replace(">", "over"), "ignore"
            )
            kind = "{" + ",".join(sorted(set(cells[name].dropna()))) + "}"
        lines.append(f"@attribute '{name}' {kind}")
    return "\n".join(
        [*lines, "@data", cells.to_csv(index=False, header=False, na_rep="?")]
    )


def ours(
    nrbm: Path, flags: list[str], X: pd.DataFrame, y: Any, folds: list[Any], work: Path
) -> Result:
    model, rows, answers = work / "model.nrbm", work / "rows.arff", work / "answers.csv"

    def predicted(train: Any, test: Any) -> Any:
        rows.write_text(arff(X.iloc[train], y[train]))
        run(nrbm, "train", rows, "--label", "outcome", "--integer", "-o", model, *flags)
        rows.write_text(arff(X.iloc[test], y[test]))
        run(nrbm, "predict", model, rows, "-o", answers)
        return pd.read_csv(answers)["p_yes"]

    risks = [predicted(*fold) for fold in folds]
    predicted(slice(None), slice(None))
    run(nrbm, "export", model, "--format", "c99", "-o", work / "risk.c")
    (work / "table.h").write_text(
        run(sys.executable, CHECKS / "table.py", rows, answers, work / "risk.h")
    )
    return risks, cost.measure(work)


def votes(forest: Any, x: Any) -> Any:
    """emlearn's inline form averages the trees' votes."""
    return np.mean([tree.predict(x) for tree in forest.estimators_], axis=0)


def forest_source(forest: Any, work: Path) -> str:
    converted = emlearn.convert(forest, method="inline", dtype="float")
    converted.save(file=str(work / "forest.h"), name="forest")
    call = f"forest_predict_proba(x, {forest.n_features_in_}, p, 2)"
    return f'#include "forest.h"\nfloat risk_predict(const float *x) {{ float p[2]; {call}; return p[1]; }}\n'


def boosted_source(boosted: Any, _: Path) -> str:
    def branch(node: dict[str, Any]) -> str:
        if "leaf_value" in node:
            return f"sum += {node['leaf_value']:.8e}f;"
        test = f"x[{node['split_feature']}] <= {node['threshold']:.8e}f"
        return f"if ({test}) {{ {branch(node['left_child'])} }} else {{ {branch(node['right_child'])} }}"

    trees = (
        branch(own["tree_structure"])
        for own in boosted.booster_.dump_model()["tree_info"]
    )
    return f"float risk_predict(const float *x) {{ float sum = 0; {' '.join(trees)} return sum; }}\n"


# Each peer's model, the settings that are searched, its score of some rows, and its C.
PEERS: dict[
    str, tuple[Any, dict[str, list[Any]], Callable[..., Any], Callable[..., str]]
] = {
    "emlearn, 30 trees": (
        RandomForestClassifier(30, criterion="entropy", random_state=0),
        {"max_features": ["sqrt", 0.5], "min_samples_leaf": [3, 10, 30]},
        votes,
        forest_source,
    ),
    "LightGBM, 20 trees": (
        LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1),
        {
            "num_leaves": [3, 6, 16],
            "learning_rate": [0.1, 0.2, 0.4],
            "min_child_samples": [5, 20],
        },
        lambda model, x: model.predict(x, raw_score=True),
        boosted_source,
    ),
}


def peer(name: str, X: pd.DataFrame, y: Any, folds: list[Any], work: Path) -> Result:
    """Its rows are encoded as its user must do by hand: a column for each level, and -1 for a missing number."""
    model, grid, score, source_of = PEERS[name]
    x = pd.get_dummies(X, drop_first=True).fillna(-1).to_numpy(np.float32)
    inner = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        model, grid, cv=inner, scoring=lambda own, x, y: roc_auc_score(y, score(own, x))
    )
    risks = [
        score(search.fit(x[train], y[train]).best_estimator_, x[test])
        for train, test in folds
    ]

    source, counter = work / "trees.c", work / "trees_cost.c"
    source.write_text(source_of(search.fit(x, y).best_estimator_, work))
    rows = ",".join("{" + ",".join(f"{value:.8e}f" for value in row) + "}" for row in x)
    counter.write_text(COUNTER % (x.shape[1], rows))
    options = ["-w", "-I", str(CHECKS), "-I", emlearn.includedir]
    sizes = {
        "flash": cost.flash(source, ["risk_predict"], *options),
        "stack": cost.stack(source, *options),
    }
    soft = cost.counts(
        work, counter, source, *options, processor="cortex-m0plus-counted"
    )
    return risks, sizes | cost.counts(work, counter, source, *options) | {
        f"m0_{key}": own for key, own in soft.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nrbm", type=Path, default=NRBM)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(
        "| Table | Model | AUC | Flash | Stack | M4F, mean | worst | M0+, mean | worst |"
    )
    print("| --- " * 9 + "|")
    for title, (file, label, negative, later) in TABLES.items():
        X, y = read(arguments.folder / file, label, negative, later)
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
        with tempfile.TemporaryDirectory() as folder:
            task = X, y, folds, Path(folder)
            results = {
                name: ours(arguments.nrbm, flags, *task) for name, flags in OURS.items()
            }
            results |= {name: peer(name, *task) for name in PEERS}
        for at, (name, (risks, figures)) in enumerate(results.items()):
            auc = np.mean(
                [roc_auc_score(y[test], own) for (_, test), own in zip(folds, risks)]
            )
            cells = [
                "" if at else title,
                name,
                f"{auc:.3f}",
                *(f"{figures[key]:,}" for key in FIGURES),
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
