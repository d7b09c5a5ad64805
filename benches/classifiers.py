#!/usr/bin/env python3
"""Tomczak's comparison: the classification RBM beside other classifiers, as Markdown tables.

Every model gets the same folds, which nrbm writes, and the same threshold rule: Platt scaling,
then the best smoothed Kappa, over five inner folds of the training rows. The peers keep their
libraries' defaults, except where their names say otherwise.
Needs numpy, pandas, scikit-learn, lightgbm, catboost and interpret-core.
"""

import argparse
import io
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from interpret.glassbox import ExplainableBoostingClassifier
from lightgbm import LGBMClassifier
from sklearn import ensemble
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

ROOT = Path(__file__).resolve().parent.parent
Array = Any


@dataclass(frozen=True)
class Table:
    name: str
    path: Path
    label: str
    positive: str


MEDICAL = [
    ("heart", "heart.csv", "num", ">0"),
    ("Pima", "pima.csv", "class", "1"),
    ("ILPD", "ilpd.csv", "Selector", "1"),
    ("sick", "sick.arff", "Class", "sick"),
    ("Ljubljana", "breast-cancer.arff", "Class", "recurrence-events"),
]
OURS = {
    "ClassRBM": [],
    "sparseClassRBM": ["--sparsity", "0.01"],
    "ClassRBM, paper preset": ["--preset", "paper", "--threshold", "kappa"],
    "sparseClassRBM, paper preset": [
        "--preset",
        "paper",
        "--threshold",
        "kappa",
        "--sparsity",
        "0.01",
    ],
}
PEERS = {
    "CART": lambda: DecisionTreeClassifier(random_state=0),
    "AdaBoost": lambda: ensemble.AdaBoostClassifier(random_state=0),
    # Newton steps on the logistic loss, one stump at a time, are LogitBoost.
    "LogitBoost (100 stumps)": lambda: LGBMClassifier(
        num_leaves=2, learning_rate=0.5, n_jobs=1, verbose=-1
    ),
    "Bagging (50 trees)": lambda: ensemble.BaggingClassifier(
        n_estimators=50, random_state=0
    ),
    "Random forest": lambda: ensemble.RandomForestClassifier(random_state=0),
    "SVM": lambda: SVC(),
    "Network (3 x 32, early stopping)": lambda: MLPClassifier(
        (32, 32, 32), learning_rate_init=0.01, early_stopping=True, random_state=0
    ),
    "Logistic regression": lambda: LogisticRegression(max_iter=1000),
    "Tuned logistic regression": lambda: LogisticRegressionCV(
        Cs=np.logspace(-4, 2, 13), scoring="neg_log_loss", max_iter=1000
    ),
    "LightGBM": lambda: LGBMClassifier(n_jobs=1, verbose=-1),
    "EBM": lambda: ExplainableBoostingClassifier(n_jobs=1, random_state=0),
    # The defaults take minutes for each fit of a wide table.
    "EBM (2 bags, 10 pairs)": lambda: ExplainableBoostingClassifier(
        outer_bags=2, interactions=10, n_jobs=1, random_state=0
    ),
    "CatBoost": lambda: CatBoostClassifier(
        thread_count=1, verbose=False, allow_writing_files=False
    ),
}
# These take missing values and any scale as they come.
SELF_SUFFICIENT = (LGBMClassifier, ExplainableBoostingClassifier, CatBoostClassifier)


def read_features(table: Table) -> Array:
    """One column for each number, and one for each category."""
    text = table.path.read_text()
    if table.path.suffix == ".arff":
        rows = [
            line for line in text.splitlines() if line.strip() and line[0] not in "%@"
        ]
        frame = pd.read_csv(
            io.StringIO("\n".join(rows)), header=None, na_values="?"
        ).iloc[:, :-1]
    else:
        frame = pd.read_csv(io.StringIO(text), na_values="?").drop(columns=table.label)
    return pd.get_dummies(frame).dropna(axis=1, how="all").to_numpy(dtype=float)


def held_out(nrbm: Path, table: Table, repeats: int, flags: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "predictions.csv"
        command = [
            str(nrbm),
            "evaluate",
            str(table.path),
            "--label",
            table.label,
            *flags,
        ]
        command += [
            "--positive",
            table.positive,
            "--repeats",
            str(repeats),
            "--no-lasso",
        ]
        subprocess.run(
            [*command, "--predictions", str(out)], check=True, capture_output=True
        )
        return pd.read_csv(out, dtype={"label": str, "prediction": str})


def best_threshold(truths: Array, scores: Array) -> float:
    """As nrbm does it: each row counts as 0.75 of its calibrated probability, 0.25 of its label."""
    platt = LogisticRegression(C=1e4).fit(scores[:, None], truths)
    counts = 0.75 * platt.predict_proba(scores[:, None])[:, 1] + 0.25 * truths
    order = np.argsort(-scores, kind="stable")
    ranked, found = scores[order], np.cumsum(counts[order])
    called, rows, positives = np.arange(1, len(scores) + 1), len(scores), counts.sum()
    chance = called * positives + (rows - called) * (rows - positives)
    agreed = rows * (rows - called - positives + 2 * found)
    kappa = ((agreed - chance) / (rows * rows - chance))[:-1]
    best = int(np.argmax(np.where(ranked[:-1] > ranked[1:], kappa, -np.inf)))
    return float(ranked[best] + ranked[best + 1]) / 2


def peer_scores(
    name: str, features: Array, truths: Array, train: Array, test: Array
) -> Array:
    model = PEERS[name]()
    if not isinstance(model, SELF_SUFFICIENT):
        fill = SimpleImputer(strategy="median", add_indicator=True)
        model = make_pipeline(fill, StandardScaler(), model)
    model.fit(features[train], truths[train])
    if hasattr(model, "decision_function"):
        return model.decision_function(features[test])
    # A forest's votes can be unanimous, and their log-odds must be finite.
    probabilities = model.predict_proba(features[test])[:, 1] * 0.998 + 0.001
    return np.log(probabilities / (1 - probabilities))


def peer_fold(
    name: str, features: Array, truths: Array, test: Array, auc_only: bool
) -> tuple[float, float]:
    warnings.simplefilter("ignore")
    train = np.setdiff1d(np.arange(len(truths)), test)
    scores = peer_scores(name, features, truths, train, test)
    auc = roc_auc_score(truths[test], scores)
    if auc_only:
        return np.nan, auc
    inner = np.empty(len(train))
    for fit, held in StratifiedKFold(5, shuffle=True, random_state=0).split(
        train, truths[train]
    ):
        inner[held] = peer_scores(name, features, truths, train[fit], train[held])
    called = scores >= best_threshold(truths[train], inner)
    return cohen_kappa_score(truths[test], called), auc


def compare(table: Table, options: argparse.Namespace) -> dict[str, Array]:
    """Each model's mean Kappa and AUC."""
    results, folds = {}, []
    for name in [name for name in OURS if name == "ClassRBM" or name in options.models]:
        frame = held_out(options.nrbm, table, options.repeats, OURS[name])
        frame = frame.assign(truth=frame["label"] == table.positive)
        folds = [fold for _, fold in frame.groupby(["repeat", "fold"])]
        kappas = [cohen_kappa_score(f["label"], f["prediction"]) for f in folds]
        aucs = [roc_auc_score(f["truth"], f[f"p_{table.positive}"]) for f in folds]
        results[name] = np.array([np.mean(kappas), np.mean(aucs)])
    features = read_features(table)
    truths = frame.groupby("row")["truth"].first().to_numpy()
    assert len(truths) == len(features), "every row must have a label"
    tests = [np.sort(fold["row"].to_numpy() - 1) for fold in folds]
    one_fold = joblib.delayed(joblib.Memory(options.cache, verbose=0).cache(peer_fold))
    for name in [name for name in PEERS if name in options.models]:
        jobs = (
            one_fold(name, features, truths, test, options.auc_only) for test in tests
        )
        results[name] = np.mean(joblib.Parallel(options.jobs)(jobs), axis=0)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument(
        "--others",
        action="store_true",
        help="compare on every CSV file in DATA, whose column `y` is 1 or 0, and not the five",
    )
    parser.add_argument(
        "--models", nargs="+", choices=[*OURS, *PEERS], default=[*OURS, *PEERS]
    )
    parser.add_argument(
        "--auc-only",
        action="store_true",
        help="leave out Kappa, whose threshold costs each peer five more fits",
    )
    parser.add_argument("--jobs", type=int, default=-1, help="processes for the peers")
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps the peers' results"
    )
    parser.add_argument(
        "--nrbm", type=Path, help="the program, in place of building it"
    )
    options = parser.parse_args()
    if not options.nrbm:
        subprocess.run(["cargo", "build", "--release", "-q"], cwd=ROOT, check=True)
        options.nrbm = ROOT / "target" / "release" / "nrbm"
    if options.others:
        tables = [
            Table(path.stem, path, "y", "1")
            for path in sorted(options.data.glob("*.csv"))
        ]
    else:
        tables = [
            Table(n, options.data / "medical" / f, y, p) for n, f, y, p in MEDICAL
        ]

    results = {table.name: compare(table, options) for table in tables}
    models = list(results[tables[0].name])
    results["mean"] = {
        m: np.mean([each[m] for each in results.values()], axis=0) for m in models
    }
    cells = {
        table: {
            model: f"{auc:.3f}" if options.auc_only else f"{kappa:.3f} / {auc:.3f}"
            for model, (kappa, auc) in each.items()
        }
        for table, each in results.items()
    }
    frame = pd.DataFrame(cells).T if options.others else pd.DataFrame(cells)
    title = "AUC" if options.auc_only else "Kappa / AUC"
    print(
        f"| {title} | {' | '.join(frame.columns)} |\n|{' --- |' * (len(frame.columns) + 1)}"
    )
    for name, row in frame.iterrows():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
