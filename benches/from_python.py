#!/usr/bin/env python3
"""Time the Python package beside the command line, BernoulliRBM, scikit-learn's classifiers and LightGBM.

Prints Markdown tables. Needs `cargo build --release`, `pip install . pandas lightgbm`, and the folder
of data sets. Fits take turns, and the least time of each counts.
"""

import argparse
import gzip
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from program import measure
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import nrbm

CALLS = 1000


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def least(repeats: int, *jobs: Callable[[], float]) -> list[float]:
    return [
        min(times) for times in zip(*([job() for job in jobs] for _ in range(repeats)))
    ]


def command_seconds(*words: object) -> float:
    return measure(*words)[0]


def mnist(data: Path) -> NDArray[np.float32]:
    pixels = gzip.decompress(
        (data / "mnist" / "train-images-idx3-ubyte.gz").read_bytes()
    )
    return (np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784) / 255).astype(
        np.float32
    )


def synthetic_table(rows: int) -> Any:
    """Twenty measurements with blanks, ten categories, and an outcome that follows some of each."""
    random = np.random.default_rng(0)
    numbers, levels = (
        random.normal(size=(rows, 20)).round(2),
        random.integers(0, 6, (rows, 10)),
    )
    score = numbers[:, :5].sum(axis=1) + (levels[:, 0] > 2) + random.logistic(size=rows)
    table = (
        pd.DataFrame(numbers)
        .mask(random.random(numbers.shape) < 0.05)
        .add_prefix("lab")
    )
    wards = pd.DataFrame(np.array(list("ABCDEF"))[levels]).add_prefix("ward")
    return table.join(wards).assign(outcome=np.where(score > 2, "yes", "no"))


def beside_the_command(
    images: NDArray[np.float32], folder: Path, threads: list[int], repeats: int
) -> None:
    table = synthetic_table(20_000)
    np.save(folder / "images.npy", images)
    table.to_csv(folder / "table.csv", index=False)
    print(
        "| Fit | Threads | Command line, from its file | Python | Ratio |\n| --- | --- | --- | --- | --- |"
    )
    for count in threads:
        machine, classifier = (
            nrbm.NRBM(500, epochs=5, n_jobs=count, verbose=0),
            nrbm.ClassRBM(n_jobs=count, verbose=0),
        )
        cases: list[tuple[str, list[object], Callable[[], object]]] = [
            (
                "NRBM, MNIST",
                [folder / "images.npy", "--hidden", 500, "--epochs", 5],
                partial(machine.fit, images),
            ),
            (
                "ClassRBM, a synthetic table",
                [folder / "table.csv", "--label", "outcome"],
                partial(classifier.fit, table, "outcome"),
            ),
        ]
        for name, words, fit in cases:
            line = ["train", *words, "--threads", count, "-o", folder / "model.nrbm"]
            theirs, ours = least(
                repeats, partial(command_seconds, *line), partial(seconds, fit)
            )
            print(
                f"| {name} | {count} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |"
            )
        assert classifier.to_bytes() == (folder / "model.nrbm").read_bytes()


def beside_bernoulli_rbm(
    images: NDArray[np.float32], threads: list[int], repeats: int
) -> None:
    """Both run persistent chains, which is all that BernoulliRBM can."""
    print(
        "\n| An epoch of MNIST | Threads | BernoulliRBM | nrbm.RBM | Times as fast |\n| --- | --- | --- | --- | --- |"
    )
    for units, batch in [(256, 10), (500, 100)]:
        for count in threads:
            keywords: dict[str, Any] = {
                "batch_size": batch,
                "n_iter": 1,
                "learning_rate": 0.05,
                "random_state": 0,
                "verbose": 0,
            }
            models = (
                BernoulliRBM(units, **keywords),
                nrbm.RBM(units, persistent=True, n_jobs=count, **keywords),
            )
            with threadpool_limits(count):
                theirs, ours = least(
                    repeats,
                    *(partial(seconds, partial(model.fit, images)) for model in models),
                )
            print(
                f"| {units} units, batches of {batch} | {count} | {theirs:.2f} s | {ours:.2f} s | {theirs / ours:.1f} |"
            )


def one_row(data: Path) -> None:
    table = pd.read_csv(data / "emr" / "heart_failure_clinical_records_dataset.csv")
    frame, y = table.drop(columns="DEATH_EVENT"), table["DEATH_EVENT"]
    models = {
        "nrbm.ClassRBM": nrbm.ClassRBM(n_jobs=1),
        "Scaler and LogisticRegression": make_pipeline(
            StandardScaler(), LogisticRegression()
        ),
        "HistGradientBoostingClassifier": HistGradientBoostingClassifier(),
        "RandomForestClassifier": RandomForestClassifier(),
        "LGBMClassifier": lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
    }
    print(
        "\n| `predict_proba` of one row | Array | pandas frame |\n| --- | --- | --- |"
    )
    for name, model in models.items():
        medians = []
        for X in (frame.to_numpy(), frame):
            predict = partial(model.fit(X, y).predict_proba, X[:1])
            with threadpool_limits(1):
                medians.append(
                    statistics.median(seconds(predict) for _ in range(CALLS))
                )
        print(
            f"| {name} | "
            + " | ".join(f"{1e6 * median:,.0f} µs" for median in medians)
            + " |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--images", type=int, default=60_000, help="how many of MNIST's to use"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    images = mnist(arguments.data)[: arguments.images]
    with tempfile.TemporaryDirectory() as folder:
        beside_the_command(images, Path(folder), arguments.threads, arguments.repeats)
    beside_bernoulli_rbm(images, arguments.threads, arguments.repeats)
    one_row(arguments.data)


if __name__ == "__main__":
    main()
