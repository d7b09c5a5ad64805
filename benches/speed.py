#!/usr/bin/env python3
"""Time nrbm beside scikit-learn, NumPy, PyTorch and LightGBM in one run, and print a Markdown table.

Needs lightgbm, numpy, pandas, scipy, scikit-learn, threadpoolctl and torch. Each time is the best
of three, and leaves out reading the data unless it says so. Run it on an idle machine.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

# These pin OpenBLAS to an older CPU, which would slow the peers down.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import lightgbm
import numpy as np
import pandas as pd
import torch
from program import NRBM, ROOT, measure
from scipy.linalg import blas
from sklearn.datasets import load_svmlight_file
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

BATCH, RATE, ALPHA = 100, 0.1, 0.1
# Each peer, and its name in a yardstick's jobs.
PEERS = {
    "scikit-learn": "sklearn",
    "NumPy": "numpy",
    "PyTorch": "torch",
    "PyTorch bfloat16": "torch-bf16",
}
Array = Any


def fastest(job: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        job()
        return time.perf_counter() - began

    return min(once() for _ in range(3))


def nrbm(*words: object) -> Any:
    command = [str(NRBM), *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def numpy_epoch(rows: Array, hidden: int) -> float:
    """CD-1 with the barrier. Both phases share one product, which adds into the weights."""
    random = np.random.default_rng(0)
    weights = random.random((rows.shape[1], hidden), dtype=np.float32) / 100
    negative = np.empty_like(weights)
    biases = [np.full(size, -2, np.float32) for size in weights.shape]

    def activate(states: Array, upward: bool) -> Array:
        # BLAS is column-major, so every matrix is handed over as its transpose.
        inputs = blas.sgemm(-1, weights.T, states.T, trans_a=not upward).T
        inputs -= biases[upward]
        np.exp(inputs, out=inputs)
        inputs += 1
        return np.reciprocal(inputs, out=inputs)

    def sample(probabilities: Array) -> Array:
        noise = random.random(probabilities.shape, dtype=np.float32)
        return np.less(noise, probabilities, out=noise)

    def epoch() -> None:
        for chosen in np.array_split(
            random.permutation(len(rows)), -(-len(rows) // BATCH)
        ):
            data = rows[chosen]
            seen = activate(data, True)
            model = sample(activate(sample(seen), False))
            both = np.vstack([seen, -activate(model, True)])
            step = RATE / len(data)
            np.minimum(weights, 0, out=negative)
            blas.saxpy(negative.ravel(), weights.ravel(), a=-RATE * ALPHA)
            visible = np.vstack([data, model])
            blas.sgemm(
                step, both.T, visible.T, 1, weights.T, trans_b=True, overwrite_c=True
            )
            biases[0] += step * (data - model).sum(axis=0)
            biases[1] += step * both.sum(axis=0)

    return fastest(epoch)


def torch_epoch(rows: Array, hidden: int, narrow: bool) -> float:
    """If `narrow`, the products take bfloat16. The weights are kept in float32 either way."""
    kind = torch.bfloat16 if narrow else torch.float32
    table = torch.from_numpy(rows).to(kind)
    weights = torch.rand(rows.shape[1], hidden) / 100
    visible_bias, hidden_bias = (torch.full((size,), -2.0) for size in weights.shape)

    def sample(probabilities: Array) -> Array:
        return torch.rand(probabilities.shape, dtype=kind).lt_(probabilities)

    def epoch() -> None:
        for chosen in torch.randperm(len(table)).split(BATCH):
            data = table.index_select(0, chosen)
            up, down, linked = (
                part.to(kind) for part in (hidden_bias, visible_bias, weights)
            )
            seen = up.addmm(data, linked).sigmoid_()
            model = sample(down.addmm(sample(seen), linked.t()).sigmoid_())
            both = torch.cat([seen, up.addmm(model, linked).sigmoid_().neg_()])
            step = RATE / len(data)
            torch.nn.functional.leaky_relu_(weights, 1 - RATE * ALPHA)
            visible = torch.cat([data, model]).t()
            if narrow:
                weights.add_(visible @ both, alpha=step)
            else:
                weights.addmm_(visible, both, alpha=step)
            visible_bias.add_((data - model).sum(0), alpha=step)
            hidden_bias.add_(both.sum(0), alpha=step)

    return fastest(epoch)


def epoch_times(rows: Array, hidden: int) -> dict[str, float]:
    dense = rows if isinstance(rows, np.ndarray) else rows.toarray()
    machine = BernoulliRBM(
        hidden, learning_rate=RATE, batch_size=BATCH, n_iter=1, random_state=0
    )
    return {
        "scikit-learn": fastest(lambda: machine.fit(rows)),
        "NumPy": numpy_epoch(dense, hidden),
        "PyTorch": torch_epoch(dense, hidden, False),
        "PyTorch bfloat16": torch_epoch(dense, hidden, True),
    }


def lightgbm_table(export: Path, threads: int) -> float:
    """Reading the diabetes export with pandas, and fitting LightGBM's defaults to any readmission."""

    def fit() -> None:
        with (
            zipfile.ZipFile(export) as archive,
            archive.open("dataset_diabetes/diabetic_data.csv") as file,
        ):
            stays = pd.read_csv(
                file, na_values="?", keep_default_na=False, low_memory=False
            )
        columns = stays.drop(columns=["encounter_id", "patient_nbr", "readmitted"])
        for name in columns.select_dtypes(exclude="number"):
            columns[name] = columns[name].astype("category")
        model = lightgbm.LGBMClassifier(n_jobs=threads, verbose=-1)
        model.fit(columns, stays["readmitted"] != "NO")

    return fastest(fit)


def read_faces(path: Path, pixels: int) -> Array:
    """Binary PGM files end with their pixels."""
    with tarfile.open(path) as archive:
        files = [archive.extractfile(m) for m in archive if m.name.endswith(".pgm")]
        images = [
            np.frombuffer(file.read()[-pixels:], np.uint8) for file in files if file
        ]
    return np.stack(images).astype(np.float32) / 255


def report(job: str, threads: int, ours: float, peers: dict[str, float]) -> None:
    listed = ", ".join(f"{name} {seconds:.3g}" for name, seconds in peers.items())
    ratio = min(peers.values()) / ours
    print(f"| {job} | {threads} | {ours:.3g} | {listed} | {ratio:.1f} |", flush=True)


def compare(data: Path, threads: int, yardstick: Path | None, scratch: Path) -> None:
    def ours(path: Path, hidden: int, *flags: object) -> Any:
        shared = (
            "--batch",
            BATCH,
            "--alpha",
            ALPHA,
            "--threads",
            threads,
            "--gemm",
            "builtin",
        )
        return nrbm("bench", path, "--hidden", hidden, *shared, *flags)["backends"][0]

    path = data / "mnist" / "train-images-idx3-ubyte.gz"
    timings = []
    outside: dict[str, float] = {}
    if yardstick:
        # The peers are then timed at two moments, so nrbm is too: a shared host's speed drifts.
        timings.append(ours(path, 500))
        jobs = [f"{p}-{d}" for d in ("mnist", "tdt2") for p in PEERS.values()]
        command = [
            sys.executable,
            str(yardstick),
            "--threads",
            str(threads),
            "sklearn-transform",
        ]
        outside = json.loads(
            subprocess.run(command + jobs, check=True, capture_output=True).stdout
        )

    def best_of(peers: dict[str, float], job: str) -> dict[str, float]:

        return {
            n: min(s, outside.get(f"{PEERS[n]}-{job}") or s) for n, s in peers.items()
        }

    pixels = np.frombuffer(gzip.decompress(path.read_bytes())[16:], np.uint8)
    digits = pixels.reshape(-1, 784).astype(np.float32) / 255
    timings.append(ours(path, 500))
    timing = {key: min(each[key] for each in timings) for key in timings[0]}
    peers = best_of(epoch_times(digits, 500), "mnist")
    report("MNIST epoch, 784 x 500", threads, timing["epoch_seconds"], peers)
    machine = BernoulliRBM(500, n_iter=1, random_state=0).fit(digits[:BATCH])
    peers = best_of(
        {"scikit-learn": fastest(lambda: machine.transform(digits))}, "transform"
    )
    report("MNIST transform", threads, timing["transform_seconds"], peers)

    path = data / "text" / "tdt2_top30.svm.gz"
    counts = load_svmlight_file(str(path))[0]
    commonest = np.asarray(counts.sum(axis=0)).ravel().argsort()[-1000:]
    seconds = ours(path, 100, "--words", 1000)["epoch_seconds"]
    peers = best_of(
        epoch_times((counts[:, commonest] > 0).astype(np.float32), 100), "tdt2"
    )
    report("TDT2 epoch, 1,000 x 100", threads, seconds, peers)

    for name, file, width in (
        ("CBCL", "cbcl_train_faces", 361),
        ("ORL", "orl_faces", 10304),
    ):
        path = data / "faces" / f"{file}.tar.gz"
        seconds = ours(path, 100)["epoch_seconds"]
        peers = epoch_times(read_faces(path, width), 100)
        report(f"{name} epoch (dense), {width:,} x 100", threads, seconds, peers)

    path = data / "medical" / "pima.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    train = (
        "train",
        path,
        "--label",
        "class",
        "-o",
        scratch / "pima.nrbm",
        "--threads",
        threads,
    )
    seconds = min(nrbm(*train)["seconds"] for _ in range(3))
    forests = [RandomForestClassifier(200, n_jobs=jobs) for jobs in {1, threads}]
    features, labels = table[:, :-1], table[:, -1]
    forest = min(fastest(partial(each.fit, features, labels)) for each in forests)
    report(
        "Default ClassRBM fit on Pima", threads, seconds, {"200-tree forest": forest}
    )

    path = data / "emr" / "dataset_diabetes.zip"
    roles = ("--label", "readmitted", "--positive", "<30,>30", "--group", "patient_nbr")
    seconds = fastest(
        lambda: nrbm(
            "train", path, *roles, "-o", scratch / "table.nrbm", "--threads", threads
        )
    )
    peers = {"LightGBM": lightgbm_table(path, threads)}
    report("Reading and fitting the diabetes export", threads, seconds, peers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument(
        "--yardstick",
        type=Path,
        help="another script that times the peers and prints JSON; each peer gets its better time",
    )
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "-q"], cwd=ROOT, check=True)
    torch.set_flush_denormal(True)
    print("| Job | Threads | nrbm (s) | Peers (s) | Times as fast as the best |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for threads in options.threads:
            torch.set_num_threads(threads)
            with threadpool_limits(threads), np.errstate(over="ignore"):
                compare(options.data, threads, options.yardstick, Path(folder))
        output = ("-o", Path(folder) / "model.nrbm")
        mnist = options.data / "mnist" / "train-images-idx3-ubyte.gz"
        _, peak = measure("train", mnist, "--hidden", 500, "--epochs", 2, *output)
        print(f"\nPeak memory, MNIST with 500 units: {peak:.0f} MB")
        export = options.data / "emr" / "dataset_diabetes.zip"
        roles = ("--label", "readmitted", "--group", "patient_nbr")
        _, peak = measure("train", export, *roles, *output)
        print(
            f"Peak memory, ClassRBM on the 101,766-row diabetes export: {peak:.0f} MB"
        )


if __name__ == "__main__":
    main()
