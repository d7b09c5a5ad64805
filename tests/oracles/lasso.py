"""Write core/fixtures/lasso.txt: synthetic rows and the coefficients glmnet fits to them.

Needs NumPy, and Rscript with glmnet (Debian's r-cran-glmnet). Each line of the fixture is a
word and then numbers: `rows` gives the width and the values, `labels` the classes, and `fit`
gives beta, ridge and then, for each row of weights, the weights and the intercept.
"""

import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

FIXTURE = Path(__file__).resolve().parents[2] / "core" / "fixtures" / "lasso.txt"
PENALTIES = [(0.03, 0.0), (0.003, 0.0), (0.005, 0.02)]

R_PROGRAM = """
d <- as.matrix(read.table(file("stdin")))
penalty <- as.numeric(commandArgs(TRUE))
several <- max(d[, 1]) > 1
fit <- glmnet::glmnet(d[, -1], factor(d[, 1]), if (several) "multinomial" else "binomial",
  alpha = penalty[1] / sum(penalty), lambda = sum(penalty), standardize = FALSE,
  thresh = 1e-18, maxit = 1e8)
for (row in if (several) coef(fit) else list(coef(fit))) cat(sprintf("%.7g ", c(row[-1], row[1])))
"""


def line(word: str, numbers: Iterable[float]) -> str:
    """One line of the fixture."""
    return " ".join([word, *(f"{number:.9g}" for number in numbers)]) + "\n"


def case(rng: np.random.Generator, rows: Array, classes: int) -> str:
    """Draw labels from the first columns, and fit them at each penalty."""
    first = (rows[:, :6] - rows[:, :6].mean(0)) / rows[:, :6].std(0)
    scores = first @ rng.normal(0, 0.5, (6, classes))
    labels = (scores + rng.gumbel(size=scores.shape)).argmax(1)
    table = "".join(line(str(y), x) for y, x in zip(labels, rows, strict=True))
    text = line("rows", [rows.shape[1], *rows.ravel()]) + line("labels", labels)
    for penalty in PENALTIES:
        command = ["Rscript", "-e", R_PROGRAM, *map(str, penalty)]
        output = subprocess.check_output(command, input=table, text=True)
        text += line("fit", [*penalty, *map(float, output.split())])
    return text


def main() -> None:
    """Correlated, unscaled, sparse, wide and three-class cases, all exact in single precision."""
    rng = np.random.default_rng(5)

    def correlated(rows: int, width: int, noise: float) -> Array:
        shared = rng.normal(size=(rows, 3))[:, np.arange(width) % 3]
        return np.round(8 * (shared + noise * rng.normal(size=(rows, width)))) / 8

    FIXTURE.write_text(
        case(rng, correlated(150, 12, 0.2), 2)
        + case(
            rng, correlated(100, 6, 1) * [1, 8, 64, 1, 1, 0.5] + [0, 0, 5, 9, 0, 0], 2
        )
        + case(rng, (rng.random((200, 30)) < 0.1).astype(float), 2)
        + case(rng, correlated(30, 70, 1), 2)
        + case(rng, correlated(120, 8, 1), 3)
    )


if __name__ == "__main__":
    main()
