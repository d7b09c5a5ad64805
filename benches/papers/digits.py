"""Figures 3, 4 and 7 and Table 2: MNIST."""

import gzip
from pathlib import Path

import numpy as np
import svm
from workbench import Facts, Floats, Labels, Workbench, percent_wrong

TRAIN, TEST = "mnist/train-images-idx3-ubyte.gz", "mnist/t10k-images-idx3-ubyte.gz"
PAPER = {
    "nrbm": "--preset paper --hidden 500 --alpha 0.1",
    "rbm": "--preset paper --hidden 500 --model rbm",
}
NEIGHBOURS = 4
# The search trains briefly on the first 50,000 training digits, and asks about the other 10,000
# with the first 20,000 as neighbours.
SEARCH_ROWS, SEARCH_NEIGHBOURS, SEARCH_FLAGS = (
    50_000,
    20_000,
    "--hidden 500 --epochs 12",
)
CANDIDATES = (
    "--alpha 0.03",
    "--alpha 0.03 --hidden-bias -5",
    "--alpha 0.03 --gradient plain --hidden-bias -5",
    "--alpha 0.03 --persistent",
    "--alpha 0.03 --visibles mean",
    "--alpha 0.01 --decay 0.001",
    "--alpha 0.01 --persistent",
    "--alpha 0.03 --persistent --visibles mean",
)
# The second round trains the best of those for longer, asks among all 50,000 by 4-NN, and also
# asks an SVM of the first 20,000.
FINAL_FLAGS = "--hidden 500 --persistent --visibles mean"
FINALISTS = (
    "--epochs 30 --alpha 0.08",
    "--epochs 30 --alpha 0.03",
    "--epochs 30 --alpha 0.03 --rate 0.03",
    "--epochs 30 --alpha 0.03 --gibbs-steps 3",
    "--epochs 100 --alpha 0.02",
    "--epochs 30 --alpha 0.01 --decay 0.001",
    "--epochs 30 --alpha 0.01 --decay 0.001 --rate 0.3",
    "--epochs 30 --alpha 0.01 --decay 0.001 --hidden-bias 0",
    "--epochs 30 --alpha 0.01 --decay 0.004",
    "--epochs 30 --alpha 0.003",
    "--epochs 30 --alpha 0.003 --decay 0.002",
)
# The least sum of the two errors. It is trained on all the training digits.
TUNED = f"{FINAL_FLAGS} {FINALISTS[0]}"


def idx(path: Path, header: int) -> np.ndarray:
    with gzip.open(path) as file:
        return np.frombuffer(file.read(), np.uint8, offset=header)


def labels_of(bench: Workbench, images: str) -> Labels:
    return idx(bench.file(images.replace("images-idx3", "labels-idx1")), 8).astype(
        np.int64
    )


def weight_histograms(bench: Workbench) -> Facts:
    early = {
        f"epoch-{epochs}": f"{PAPER['nrbm']} --epochs {epochs}" for epochs in (1, 2)
    }
    return {
        name: bench.parts(
            bench.model(bench.file(TRAIN), flags),
            "--histogram",
            bench.out / f"fig3-{name}.svg",
        )
        for name, flags in (early | {"epoch-100": PAPER["nrbm"]}).items()
    }


def parts(bench: Workbench) -> Facts:
    return {
        name: bench.parts(
            bench.model(bench.file(TRAIN), flags),
            "--units",
            100,
            "-o",
            bench.out / f"fig4-{name}.png",
        )
        for name, flags in PAPER.items()
    }


def used_units(bench: Workbench) -> Facts:
    return bench.facts(
        *(
            "dimension",
            bench.file(TRAIN),
            "--preset",
            "paper",
            "--sizes",
            "100,250,500,1000",
        ),
        *("-o", bench.out / "fig7.svg"),
    )


def neighbour_error(
    bench: Workbench, train: Floats, labels: Labels, test: Floats, truth: Labels
) -> float:
    """The error of `nrbm evaluate --model knn`, on features brought into [0, 1] by one factor."""
    top = max(1.0, float(train.max()), float(test.max()))
    arrays = {
        "train": train / top,
        "labels": labels,
        "test": test / top,
        "truth": truth,
    }
    paths = {name: bench.scratch / f"{name}.npy" for name in arrays}
    for name, values in arrays.items():
        np.save(paths[name], values)
    facts = bench.facts(
        *("evaluate", paths["train"], "--labels", paths["labels"], "--scale", "unit"),
        *("--test", paths["test"], "--test-labels", paths["truth"]),
        *("--model", "knn", "--neighbours", NEIGHBOURS, "--no-lasso"),
    )
    for path in paths.values():
        path.unlink()
    return round(100 * (1 - float(facts["models"][0]["accuracy"])), 2)


def test_errors(bench: Workbench, flags: str) -> Facts:
    model = bench.model(bench.file(TRAIN), flags)
    train, test = (
        bench.features(model, bench.file(images)) for images in (TRAIN, TEST)
    )
    labels, truth = labels_of(bench, TRAIN), labels_of(bench, TEST)
    return {
        "flags": flags,
        "4-nn": neighbour_error(bench, train, labels, test, truth),
        "svm": percent_wrong(svm.predict(train, labels, test), truth),
    }


def paper_errors(bench: Workbench) -> Facts:
    models = PAPER | {"nmf": "--model nmf --hidden 500"}
    return {name: test_errors(bench, flags) for name, flags in models.items()}


def tuned_errors(bench: Workbench) -> Facts:
    return test_errors(bench, TUNED)


def search(bench: Workbench) -> Facts:
    """The errors of each candidate on validation rows. The test digits are never read."""
    path, labels = bench.scratch / "search.npy", labels_of(bench, TRAIN)
    np.save(path, idx(bench.file(TRAIN), 16).reshape(-1, 784)[:SEARCH_ROWS])
    few, known = slice(SEARCH_NEIGHBOURS), slice(SEARCH_ROWS)
    asked = slice(SEARCH_ROWS, None)

    def features(flags: str) -> Floats:
        return bench.features(bench.model(path, flags), bench.file(TRAIN))

    def neighbours(rows: Floats, among: slice) -> float:
        return neighbour_error(
            bench, rows[among], labels[among], rows[asked], labels[asked]
        )

    def both(rows: Floats) -> Facts:
        votes = svm.predict(rows[few], labels[few], rows[asked])
        return {
            "4-nn": neighbours(rows, known),
            "svm": percent_wrong(votes, labels[asked]),
        }

    return {
        "first": {
            flags: neighbours(features(f"{SEARCH_FLAGS} {flags}"), few)
            for flags in CANDIDATES
        },
        "second": {
            flags: both(features(f"{FINAL_FLAGS} {flags}")) for flags in FINALISTS
        },
    }
