#!/usr/bin/env python3
"""Train in f32 and in int16, and print how good the models are, as a Markdown table.

Needs numpy. Nothing is timed. Each cell is the mean over the seeds in f32, its range, and then
the mean in int16. The 4-NN error leaves out one row at a time; on MNIST, among the test digits.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from program import NRBM

# The training file, the file that neighbours are found in, and the usual flags.
SETS = {
    "MNIST": (
        "mnist/train-images-idx3-ubyte.gz",
        "mnist/t10k-images-idx3-ubyte.gz",
        "--hidden 500 --epochs 10",
    ),
    "CBCL": ("faces/cbcl_train_faces.tar.gz", None, "--epochs 100"),
    "ORL": ("faces/orl_faces.tar.gz", "faces/orl_faces.tar.gz", "--epochs 50"),
    "TDT2": (
        "text/tdt2_top30.svm.gz",
        "text/tdt2_top30.svm.gz",
        "--words 1000 --epochs 100",
    ),
}
VARIANTS = [
    "",
    "--rate 0.001",
    "--batch 1 --rate 0.005 --epochs 1",
    "--batch 1000",
    "--momentum 0.9 --rate 0.01",
    "--persistent --rate 0.01",
    "--preset paper",
    "--model rbm",
]


def labels(name: str, data: Path) -> NDArray[Any]:
    if name == "MNIST":
        raw = (data / "mnist/t10k-labels-idx1-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(raw)[8:], np.uint8)
    if name == "TDT2":
        lines = gzip.decompress((data / SETS[name][0]).read_bytes()).splitlines()
        return np.array([int(line.split(maxsplit=1)[0]) for line in lines])
    return np.arange(400) // 10


def neighbour_error(features: NDArray[np.float32], truth: NDArray[Any]) -> float:
    unit = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-30)
    wrong = 0
    for first in range(0, len(unit), 1000):
        likeness = unit[first : first + 1000] @ unit.T
        np.fill_diagonal(likeness[:, first:], -np.inf)
        nearest = np.argpartition(likeness, -4, axis=1)[:, -4:]
        order = np.argsort(-np.take_along_axis(likeness, nearest, 1), axis=1)
        votes = truth[np.take_along_axis(nearest, order, 1)]
        agreement = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
        chosen = np.take_along_axis(votes, agreement.argmax(axis=1)[:, None], 1)[:, 0]
        wrong += int((chosen != truth[first : first + 1000]).sum())
    return 100 * wrong / len(unit)


def judge(name: str, flags: list[str], options: argparse.Namespace) -> list[float]:
    def run(*words: object) -> bytes:
        command = [options.program, *map(str, words), "--threads", str(options.threads)]
        return subprocess.run(command, check=True, capture_output=True).stdout

    train, test, _ = SETS[name]
    with tempfile.TemporaryDirectory() as folder:
        model, features = Path(folder, "model.nrbm"), Path(folder, "features.npy")
        fit = json.loads(
            run("train", options.data / train, *flags, "-o", model, "--json")
        )
        if fit["settings"]["arithmetic"] not in flags:
            print(f"{name} went on in f32 with {' '.join(flags)}")
        parts = json.loads(run("parts", model, "--json"))
        error = np.nan
        if test:
            run("transform", model, options.data / test, "-o", features)
            error = neighbour_error(np.load(features), labels(name, options.data))
    return [fit["reconstruction_error"], error, parts["used"], parts["sparseness"] or 0]


def with_flags(usual: str, variant: str) -> list[str]:
    words = usual.split()
    pairs = zip(words[::2], words[1::2], strict=True)
    kept = [word for pair in pairs if pair[0] not in variant.split() for word in pair]
    return kept + variant.split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--variant", action="append", help="as in --variant='--rate 1'")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--program", default=str(NRBM))
    options = parser.parse_args()
    print("| Data | Flags | Reconstruction | 4-NN error, % | Used units | Sparseness |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in options.sets:
        for variant in options.variant or VARIANTS:
            flags = with_flags(SETS[name][2], variant)
            floats, words = (
                np.array(
                    [
                        judge(
                            name,
                            [*flags, "--arithmetic", kind, "--seed", str(seed)],
                            options,
                        )
                        for seed in range(options.seeds)
                    ]
                ).T
                for kind in ("f32", "int16")
            )
            cells = [
                f"{a.mean():.4g} ({a.min():.4g} to {a.max():.4g}), {b.mean():.4g}"
                if np.isfinite(a).all()
                else ""
                for a, b in zip(floats, words, strict=True)
            ]
            print(f"| {name} | {variant} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
