#!/usr/bin/env python3
"""Time whole jobs from the command line, C and Python, each beside its peer. Prints a Markdown table.

The command goes from file to file, and the peer reads the same file. C and Python start from rows
in memory. Needs `cargo build --release` and `pip install . pandas polars lightgbm skglm`. Use an
idle machine.
"""

import argparse
import contextlib
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars
import survey_data
from program import NRBM, ROOT
from scipy.special import expit
from skglm import SparseLogisticRegression
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits

import nrbm

LONG = "long.csv --label y --group patient"
# A job is repeated, and its best time counts, until it has taken so many seconds.
ENOUGH = 1.0

Work = Callable[[], object]


@dataclass
class Job:
    title: str
    command: str
    python: Work | None = None
    c: str | None = None
    peer: tuple[str, Work] | None = None


def best(seconds: Callable[[], float]) -> float:
    times = [seconds()]
    while sum(times) < ENOUGH and len(times) < 5:
        times.append(seconds())
    return min(times)


def timed(work: Work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run(*words: object) -> bytes:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout


def printed_seconds(*words: object) -> float:
    return float(run(*words))


def for_trees(path: str) -> tuple[pd.DataFrame, pd.Series]:
    frame = pd.read_csv(path, low_memory=False).drop(columns="patient", errors="ignore")
    texts = frame.select_dtypes(exclude="number").columns
    return frame.drop(columns="y").astype(dict.fromkeys(texts, "category")), frame["y"]


def shades(name: str) -> Any:
    return np.load(name).reshape(-1, 784).astype(np.float32) / 255


def lasso_path() -> None:
    """As `train --model lasso` does on a long table: a path on one split, then the fit."""
    frame, y = for_trees("long.csv")
    coarse = frame.select_dtypes("number").rank(pct=True).mul(16).round()
    X = OneHotEncoder(min_frequency=40).fit_transform(
        frame.assign(**coarse).astype(str)
    )
    model, part = SparseLogisticRegression(warm_start=True), len(y) * 4 // 5
    training = X[:part].tocsc()
    for alpha in np.geomspace(0.03, 2e-4, 10):
        model.set_params(alpha=alpha).fit(training, y[:part])
    model.fit(X.tocsc(), y)


def jobs(inputs: survey_data.Inputs, threads: int) -> list[Job]:
    trees = partial(lightgbm.LGBMClassifier, verbose=-1, n_jobs=threads)
    forest, (few, digits) = trees().fit(*for_trees("long.csv")), inputs.few_pictures()
    risk, parts = (
        nrbm.load(f"{name}.nrbm").set_params(n_jobs=threads)
        for name in ("risk", "parts")
    )
    machine = BernoulliRBM(500, batch_size=100, n_iter=1).fit(shades("few.npy")[:500])
    long: dict[str, Any] = {"X": inputs.long, "y": "y", "groups": "patient"}

    def folds(path: str, repeats: int) -> Work:
        splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats)
        return lambda: cross_validate(
            trees(), *for_trees(path), cv=splits, scoring="roc_auc"
        )

    def answers(**how: Any) -> Work:
        return lambda: polars.from_numpy(
            forest.predict_proba(for_trees("long.csv")[0], **how)
        ).write_csv("peer.csv")

    def chains() -> None:
        random, weights = (
            np.random.default_rng(0),
            machine.components_.astype(np.float32),
        )
        state = np.zeros((100, 784), np.float32)
        for matrix in [weights.T, weights] * 2000:
            chances = expit(state @ matrix)
            state = (random.random(chances.shape, np.float32) < chances).astype(
                np.float32
            )

    def topics() -> None:
        NMF(50).fit(
            TfidfTransformer().fit_transform(
                load_svmlight_file("counts.svm", dtype=np.float32)[0]
            )
        )

    # Its first call compiles it.
    SparseLogisticRegression(warm_start=True).fit(
        OneHotEncoder().fit_transform([[0], [1]]).tocsc(), np.arange(2)
    )
    return [
        Job(
            "500 parts of the pictures",
            "train many.npy --hidden 500 -o out.nrbm",
            lambda: nrbm.NRBM(500, n_jobs=threads).fit(inputs.pictures),
            peer=(
                "BernoulliRBM, 3 epochs",
                lambda: BernoulliRBM(500, batch_size=100, n_iter=3).fit(
                    shades("many.npy")
                ),
            ),
        ),
        Job(
            "An NMF of a sixth of them, 50 factors",
            "train few.npy --model nmf --hidden 50 -o out.nrbm",
            lambda: nrbm.NMF(50, n_jobs=threads).fit(few),
            peer=("NMF", lambda: NMF(50).fit(shades("few.npy"))),
        ),
        Job(
            "A ClassRBM of that sixth",
            "train few.npy --labels few-labels.npy -o out.nrbm",
            lambda: nrbm.ClassRBM(n_jobs=threads).fit(few, digits),
            peer=(
                "MLPClassifier, 30 epochs",
                lambda: MLPClassifier((500,), batch_size=100, max_iter=30).fit(
                    shades("few.npy"), digits
                ),
            ),
        ),
        Job(
            "50 topics of the counts",
            "train counts.svm --hidden 50 -o out.nrbm",
            lambda: nrbm.NRBM(50, n_jobs=threads).fit(inputs.counts),
            peer=("NMF", topics),
        ),
        Job(
            "`transform` the pictures",
            "transform parts.nrbm many.npy -o out.npy",
            lambda: parts.transform(inputs.pictures),
            peer=(
                "BernoulliRBM",
                lambda: np.save("peer.npy", machine.transform(shades("many.npy"))),
            ),
        ),
        Job(
            "`sample` 100 chains of 2,000 steps",
            "sample parts.nrbm --count 100 --steps 2000 -o out.png",
            peer=("NumPy", chains),
        ),
        Job(
            "`score` a sixth",
            "score parts.nrbm few.npy --no-likelihood -o scores.csv",
            lambda: parts.score_samples(few),
        ),
        Job("`dimension` of a sixth", "dimension few.npy"),
        Job(
            "A ClassRBM of the long table",
            f"train {LONG} -o out.nrbm",
            lambda: nrbm.ClassRBM(n_jobs=threads).fit(**long),
            "fit classrbm",
            ("LightGBM", lambda: trees().fit(*for_trees("long.csv"))),
        ),
        Job(
            "A lasso of it",
            f"train {LONG} --model lasso -o out.nrbm",
            lambda: nrbm.Lasso(n_jobs=threads).fit(**long),
            "fit lasso",
            ("skglm", lasso_path),
        ),
        Job(
            "An `nrbm+net` of it",
            f"train {LONG} --model nrbm+net -o out.nrbm",
            lambda: nrbm.NRBMNet(n_jobs=threads).fit(**long),
        ),
        Job(
            "`predict` it",
            "predict risk.nrbm long.csv -o risks.csv",
            lambda: risk.predict_proba(inputs.long),
            "predict risk.nrbm",
            ("LightGBM", answers()),
        ),
        Job(
            "`predict --range`",
            "predict risk.nrbm long.csv --range -o risks.csv",
            lambda: risk.predict_range(inputs.long),
            "range risk.nrbm",
        ),
        Job(
            "`explain` it",
            "explain risk.nrbm long.csv -o reasons.csv",
            lambda: risk.explain(inputs.long),
            "explain risk.nrbm",
            ("LightGBM's SHAP", answers(pred_contrib=True)),
        ),
        Job(
            "`evaluate` it, with a lasso beside",
            f"evaluate {LONG} --repeats 1 --report out.html",
            lambda: nrbm.evaluate(**long, repeats=1, n_jobs=threads),
            peer=("LightGBM's 5 folds", folds("long.csv", 1)),
        ),
        Job("`stability` of it, `nrbm+net`", f"stability {LONG} --model nrbm+net"),
        Job(
            "`evaluate` the short table, with two yardsticks",
            "evaluate short.csv --label y --repeats 4 --report out.html",
            lambda: nrbm.evaluate(inputs.short, "y", repeats=4, n_jobs=threads),
            peer=("LightGBM's 20 folds", folds("short.csv", 4)),
        ),
        Job(
            "`stability` of it, every pipeline",
            "stability short.csv --label y",
            lambda: nrbm.stability(inputs.short, "y", n_jobs=threads),
        ),
    ]


def c_program(folder: Path) -> Path:
    run(ROOT / "install.sh", "--prefix", folder)
    libraries = ["-L", folder / "lib", "-lnrbm", f"-Wl,-rpath,{folder / 'lib'}"]
    run(
        "cc",
        "-std=c99",
        "-O2",
        "-I",
        folder / "include",
        ROOT / "benches/c/jobs.c",
        *libraries,
        "-o",
        folder / "jobs",
    )
    return folder / "jobs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", type=Path, nargs="?", help="the folder of data sets")
    source.add_argument(
        "--synthetic",
        type=float,
        metavar="SCALE",
        help="synthetic inputs of this size, such as 0.01 or 10",
    )
    parser.add_argument("--threads", type=int, default=1)
    columns = ["command", "two", "avx2", "c", "python", "peer"]
    parser.add_argument(
        "--columns",
        nargs="+",
        choices=columns,
        default=columns,
        help="`two` doubles the command's threads",
    )
    parser.add_argument("--only", default="", help="a part of the jobs' titles")
    options = parser.parse_args()
    inputs = (
        survey_data.real(options.data)
        if options.data
        else survey_data.synthetic(options.synthetic)
    )
    warnings.simplefilter("ignore")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        threadpool_limits(options.threads),
    ):
        inputs.save()
        program = c_program(Path(folder)) if "c" in options.columns else None
        run(NRBM, "train", *LONG.split(), "-o", "risk.nrbm")
        run(
            NRBM,
            "train",
            "many.npy",
            "--hidden",
            500,
            "--epochs",
            1,
            "-o",
            "parts.nrbm",
        )
        print(
            f"| Job | {' | '.join(options.columns)} |\n"
            + "| --- " * (1 + len(options.columns))
            + "|"
        )
        for job in jobs(inputs, options.threads):
            if options.only not in job.title:
                continue
            command = partial(run, NRBM, *job.command.split(), "--force", "--threads")
            works = {
                "command": partial(command, options.threads),
                "two": partial(command, 2 * options.threads),
                "avx2": partial(command, options.threads, "--kernel", "avx2"),
                "python": job.python,
                "peer": job.peer[1] if job.peer else None,
            }
            timers = {
                name: partial(timed, work) for name, work in works.items() if work
            }
            if job.c:
                timers["c"] = partial(
                    printed_seconds,
                    program,
                    "long.csv",
                    options.threads,
                    *job.c.split(),
                )
            cells = {
                name: f"{best(timers[name]):.3g}"
                for name in options.columns
                if name in timers
            }
            if job.peer and "peer" in cells:
                cells["peer"] += f", {job.peer[0]}"
            print(
                f"| {job.title} | {' | '.join(cells.get(name, '') for name in options.columns)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
