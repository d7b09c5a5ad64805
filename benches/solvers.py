"""Time the lasso against glmnet, and NMF against scikit-learn, each on one thread.

    NRBM_DATA=DIR python benches/solvers.py [lasso] [nmf] [--repeats N]

Needs NumPy, SciPy, pandas, scikit-learn, and Rscript with glmnet. Times are the best of the
repeats, and cover everything after the data is in memory. It exits with 1 if a target is missed.

Lasso: the exact coefficients are glmnet's at a very tight threshold. glmnet is then timed at the
loosest threshold that puts every coefficient within 1e-4 of them, which ours must also be.
NMF: ours is timed until it reaches the error that scikit-learn has after 20 iterations, from each
of its two usual starts. The error of our saved weights is then checked with SciPy's NNLS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
Matrix = Any  # A dense array or a CSR matrix.

ROOT = Path(__file__).resolve().parents[1]
CARGO = [
    "cargo",
    "run",
    "--quiet",
    "--release",
    "-p",
    "nrbm-core",
    "--example",
    "solvers",
    "--",
]
ACCURACY = 1e-4
FACTORS = 100
NMF_TARGET = 4.0

R_PROGRAM = """
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
setwd(given[1])
read <- function(name, what) readBin(name, what, file.size(name) / 4, 4)
y <- read("labels", "integer")
starts <- read("starts", "integer")
values <- read("values", "double")
x <- if (length(starts) == 0) matrix(values, length(y), byrow = TRUE) else sparseMatrix(
  j = read("indices", "integer") + 1, p = starts, x = values,
  dims = c(length(y), as.integer(given[2])))
betas <- read("betas", "double")
glmnet.control(fdev = 0, devmax = 1)
fit <- function(thresh) glmnet(x, y, "binomial", lambda = betas, standardize = FALSE,
  thresh = thresh, maxit = 1e9)
exact <- as.matrix(coef(fit(1e-20)))
writeBin(as.vector(exact), "exact")
near <- function(thresh) max(abs(coef(fit(thresh)) - exact)) <= as.numeric(given[4])
timed <- function(thresh) min(replicate(as.integer(given[3]), {
  start <- Sys.time(); fit(thresh); as.numeric(Sys.time() - start, units = "secs") }))
enough <- Find(near, 10^-(7:20))
cat(timed(enough), enough, timed(1e-7), max(abs(coef(fit(1e-7)) - exact)))
"""


def save(folder: Path, rows: Matrix) -> None:
    """Write rows as little-endian arrays. Dense rows have no starts or indices."""
    listed = sparse.issparse(rows)
    np.asarray(rows.indptr if listed else [], "<u4").tofile(folder / "starts")
    np.asarray(rows.indices if listed else [], "<u4").tofile(folder / "indices")
    np.asarray(rows.data if listed else rows, "<f4").tofile(folder / "values")


def numbers(*command: object) -> list[float]:
    """Run a command on one thread, and read the numbers that it prints."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(
        list(map(str, command)), cwd=ROOT, env=environment, text=True
    )
    return [float(word) for word in output.split()]


def tdt2(data: Path) -> tuple[Matrix, Array]:
    """The presence of the 1,000 words that most documents have, and each document's topic."""
    counts, topics = load_svmlight_file(str(data / "text" / "tdt2_top30.svm.gz"))
    present = sparse.csr_matrix(counts > 0, dtype=np.float32)
    top = np.argsort(-np.asarray(present.sum(0)).ravel(), kind="stable")[:1000]
    return present[:, np.sort(top)].sorted_indices(), topics


def lasso_cases(data: Path) -> Iterator[tuple[str, Matrix, Array]]:
    """Problems with one minimum: no column repeats another, and no set of levels is complete."""
    table = pd.read_csv(
        data / "emr" / "hf_readmission_train.csv", dtype=str, keep_default_na=False
    )
    labels = table.pop("readmitted").astype(int).to_numpy()
    levels = pd.get_dummies(
        table.drop(columns=["encounter_id", "patient_nbr"]), drop_first=True
    )
    rows = np.unique(levels.loc[:, levels.sum() >= 10].to_numpy(np.float32), axis=1)
    yield "readmission", rows, labels
    mixing = np.random.default_rng(0).gamma(0.3, 0.3, (rows.shape[1], 200))
    yield (
        "readmission, correlated features",
        special.expit((rows - rows.mean(0)) @ mixing),
        labels,
    )
    genes = pd.read_csv(data / "highdim" / "golub_leukemia.csv.gz")
    labels = (genes.pop("class") == "AML").to_numpy()
    yield (
        "leukaemia",
        ((genes - genes.min()) / (genes.max() - genes.min())).to_numpy(),
        labels,
    )
    words, topics = tdt2(data)
    yield "TDT2, sparse", words, topics == 1


def compare_lasso(data: Path, folder: Path, repeats: int) -> bool:
    """Print a row for each problem, at the paper's beta and along a path down to it."""
    print("| Data | Betas | Ours, ms | Error | glmnet, ms | Threshold | Ratio ", end="")
    print("| glmnet's default, ms | Its error |\n" + "| --- " * 9 + "|")
    met = True
    for name, rows, labels in lasso_cases(data):
        count, width = rows.shape
        save(folder, rows)
        labels.astype("<u4").tofile(folder / "labels")
        largest = np.abs(rows.T @ (labels - labels.mean())).max() / count
        for betas in (np.array([0.001]), np.geomspace(largest, 0.001, 30)):
            betas.astype("<f4").tofile(folder / "betas")
            ours = min(
                numbers(*CARGO, "lasso", folder, width)[0] for _ in range(repeats)
            )
            theirs, threshold, loose, loose_error = numbers(
                "Rscript", "-e", R_PROGRAM, folder, width, repeats, ACCURACY
            )
            found = np.fromfile(folder / "coefficients", "<f4")
            error = np.abs(found - np.fromfile(folder / "exact")).max()
            print(
                f"| {name} ({count} x {width}) | {len(betas)} | {1e3 * ours:.1f} | {error:.0e} "
                f"| {1e3 * theirs:.1f} | {threshold:.0e} | {theirs / ours:.1f} "
                f"| {1e3 * loose:.1f} | {loose_error:.0e} |",
                flush=True,
            )
            met &= bool(error <= ACCURACY and ours <= theirs)
    return met


def folded_error(rows: Matrix, weights: Array) -> float:
    """The mean squared error of each row's best nonnegative factors."""
    basis, triangle = np.linalg.qr(weights.astype(float))
    inside = rows @ basis
    outside = rows.power(2).sum(dtype=float) - (inside**2).sum()
    return float(
        outside + sum(optimize.nnls(triangle, x)[1] ** 2 for x in inside)
    ) / len(inside)


def compare_nmf(data: Path, folder: Path, repeats: int) -> bool:
    """Print a row for each of scikit-learn's starts. Ours is the median over three seeds."""
    print(
        "| Start | Error | scikit-learn, ms | Ours, ms | Steps | Checked error | Ratio |"
    )
    print("| --- " * 7 + "|")
    rows, met = tdt2(data)[0], True
    count, width = rows.shape
    save(folder, rows)
    for start in ("nndsvda", "random"):
        model, times = NMF(FACTORS, init=start, max_iter=20, tol=0, random_state=0), []
        for _ in range(repeats):
            began = time.perf_counter()
            model.fit(rows)
            times.append(time.perf_counter() - began)
        goal = model.reconstruction_err_**2 / count
        ours, steps, _ = sorted(
            min(
                numbers(*CARGO, "nmf", folder, width, FACTORS, seed, goal)
                for _ in range(repeats)
            )
            for seed in range(3)
        )[1]
        checked = folded_error(
            rows, np.fromfile(folder / "weights", "<f4").reshape(width, -1)
        )
        print(
            f"| {start} | {goal:.3f} | {1e3 * min(times):.0f} | {1e3 * ours:.0f} | {steps:.0f} "
            f"| {checked:.3f} | {min(times) / ours:.1f} |"
        )
        met &= bool(checked <= goal and min(times) >= NMF_TARGET * ours)
    return met


def main() -> int:
    """Run the comparisons that were asked for."""
    comparisons = {"lasso": compare_lasso, "nmf": compare_nmf}
    parser = argparse.ArgumentParser(
        description="Time the lasso and NMF against their peers."
    )
    parser.add_argument(
        "jobs", nargs="*", metavar="lasso|nmf", default=list(comparisons)
    )
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if "NRBM_DATA" not in os.environ or not set(arguments.jobs) <= set(comparisons):
        parser.error("set NRBM_DATA to the data folder, and name lasso, nmf or neither")
    warnings.simplefilter("ignore", ConvergenceWarning)
    met = True
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for job in arguments.jobs:
            met &= comparisons[job](
                Path(os.environ["NRBM_DATA"]), Path(folder), arguments.repeats
            )
            print()
    print("Every target was met." if met else "A target was missed.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
