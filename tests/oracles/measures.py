"""Write lab/fixtures/measures.json: synthetic predictions and their expected measures.

Needs NumPy, SciPy, scikit-learn, and Rscript with pROC (Debian's r-cran-proc).
"""

import itertools
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from scipy.stats import t
from sklearn import metrics
from sklearn.calibration import _sigmoid_calibration, calibration_curve

Array = NDArray[Any]
Case = dict[str, Any]

FIXTURE = Path(__file__).resolve().parents[2] / "lab/fixtures/measures.json"
ROWS = 120

R_PROGRAM = """
d <- read.table(file("stdin"), col.names = c("y", "p", "rival"))
curve <- function(p) pROC::roc(d$y, p, levels = c(0, 1), direction = "<")
paired <- pROC::roc.test(curve(d$rival), curve(d$p), method = "delong", paired = TRUE)
exact <- glm.control(epsilon = 1e-12)
cat(sprintf("%.17g", c(
  pROC::var(curve(d$p), method = "delong"),
  (diff(paired$conf.int) / 2 / qnorm(0.975))^2,
  coef(glm(y ~ qlogis(p), binomial, d, control = exact))[2],
  coef(glm(y ~ 1, binomial, d, offset = qlogis(p), control = exact))[1]
)))
"""


def coarse(probabilities: Array) -> Array:
    """Round to 64ths, which makes ties and is exact in single precision."""
    return np.asarray(np.clip(np.round(probabilities * 64), 1, 63) / 64)


def from_r(labels: Array, probabilities: Array, rival: Array) -> Case:
    """DeLong's variances from pROC, and the calibration line from glm."""
    rows = zip(labels, probabilities, rival, strict=True)
    table = "".join(f"{y} {p} {r}\n" for y, p, r in rows)
    output = subprocess.check_output(
        ["Rscript", "-e", R_PROGRAM], input=table, text=True
    )
    values = [float(word) for word in output.split()]
    return {
        "auc_variance": values[0],
        "auc_difference_variance": values[1],
        "slope": values[2],
        "intercept": values[3],
    }


def kappa_interval(labels: Array, calls: Array, baseline: Array | None = None) -> Array:
    """The delta-method interval, by differentiating Kappa in each row's weight."""

    def kappa(weights: Array) -> float:
        value = metrics.cohen_kappa_score(labels, calls, sample_weight=weights)
        if baseline is not None:
            value -= metrics.cohen_kappa_score(labels, baseline, sample_weight=weights)
        return float(value)

    step = 1e-4
    slopes = [(kappa(1 + d) - kappa(1 - d)) / (2 * step) for d in step * np.eye(ROWS)]
    squares = np.square(slopes) / (1 - 1 / ROWS)
    freedom = min(2 * squares.sum() ** 2 / (ROWS * squares.var()), ROWS - 1)
    reach = t.ppf(0.975, freedom) * np.sqrt(squares.sum())
    return np.asarray(kappa(np.ones(ROWS)) + np.array([-reach, reach]))


def measures(
    labels: Array, probabilities: Array, calls: Array, classes: list[int]
) -> Case:
    """Every measure, averaged over `classes`, each against the rest."""

    def of_calls(measure: Any, **options: Any) -> float:
        return float(
            np.mean([measure(labels == c, calls == c, **options) for c in classes])
        )

    def of_scores(measure: Any) -> float:
        return float(
            np.mean([measure(labels == c, probabilities[:, c]) for c in classes])
        )

    return {
        "labels": labels,
        "confusion": metrics.confusion_matrix(labels, calls),
        "kappa": metrics.cohen_kappa_score(labels, calls),
        "kappa_interval": kappa_interval(labels, calls),
        "accuracy": metrics.accuracy_score(labels, calls),
        "sensitivity": of_calls(metrics.recall_score),
        "specificity": of_calls(metrics.recall_score, pos_label=False),
        "precision": of_calls(metrics.precision_score),
        "npv": of_calls(metrics.precision_score, pos_label=False),
        "f_measure": of_calls(metrics.f1_score),
        "auc": of_scores(metrics.roc_auc_score),
        "average_precision": of_scores(metrics.average_precision_score),
        "brier": of_scores(metrics.brier_score_loss),
        "log_loss": metrics.log_loss(labels, probabilities),
    }


def thresholds(labels: Array, p: Array) -> Case:
    """Thresholds by trying every midpoint, from the highest down."""
    levels = np.unique(np.append(p, 0))[::-1]
    cuts = (levels[:-1] + levels[1:]) / 2
    return {
        "kappa_threshold": max(
            cuts, key=lambda t: metrics.cohen_kappa_score(labels, p >= t)
        ),
        "sensitivity_thresholds": [
            (
                target,
                next(t for t in cuts if metrics.recall_score(labels, p >= t) >= target),
            )
            for target in (0.01, 0.5, 0.9, 1.0)
        ],
    }


def two_classes(rng: np.random.Generator) -> Case:
    """An overconfident model and a weaker rival."""
    risk = rng.normal(-1, 1.5, ROWS)
    labels = (rng.random(ROWS) < expit(risk)).astype(int)
    p = coarse(expit(1.4 * risk + 0.8))
    rival = coarse(expit(risk + rng.normal(0, 1.5, ROWS)))
    calls = (p >= 0.5).astype(int)
    observed, predicted = calibration_curve(labels, p, n_bins=10, strategy="quantile")
    bins = np.searchsorted(np.quantile(p, np.arange(1, 10) / 10), p)
    sizes = np.unique(bins, return_counts=True)[1]
    return {
        **measures(labels, np.column_stack([1 - p, p]), calls, [1]),
        **from_r(labels, p, rival),
        **thresholds(labels, p),
        "probabilities": p,
        "rival": rival,
        "kappa_difference_interval": kappa_interval(
            labels, (rival >= 0.5).astype(int), calls
        ),
        "roc": np.column_stack(
            metrics.roc_curve(labels, p, drop_intermediate=False)[:2]
        ),
        "bins": np.column_stack([predicted, observed]),
        "expected_error": np.average(np.abs(observed - predicted), weights=sizes),
    }


def four_classes(rng: np.random.Generator) -> Case:
    """Classes of unequal size."""
    labels = rng.choice(4, ROWS, p=[0.45, 0.3, 0.15, 0.1])
    exact = softmax(rng.normal(size=(ROWS, 4)) + 1.3 * np.eye(4)[labels], axis=1)
    p = np.array([1 + rng.multinomial(60, row) for row in exact]) / 64
    calls = p.argmax(axis=1)
    case = measures(labels, p, calls, [0, 1, 2, 3])
    return {**case, "probabilities": p.ravel(), "predicted": calls}


def platt(rng: np.random.Generator, binary: Case) -> Case:
    """scikit-learn fits 1 / (1 + exp(a x + b)), so its signs are the reverse of ours."""
    labels, log_odds = binary["labels"], np.round(logit(binary["probabilities"]), 3)
    weights = rng.integers(1, 5, ROWS).astype(float)
    return {
        "log_odds": log_odds,
        "weights": weights,
        "plain": -np.array(_sigmoid_calibration(log_odds, labels)),
        "weighted": -np.array(_sigmoid_calibration(log_odds, labels, weights)),
    }


def stability(rng: np.random.Generator) -> Case:
    """Sets of unequal size, measured through their indicator matrix."""
    chosen = rng.random((6, 40)) < np.linspace(0.95, 0, 40) ** 3
    pairs = list(itertools.combinations(chosen, 2))
    share = chosen.mean()
    return {
        "sets": [np.flatnonzero(row) for row in chosen],
        "consistency": np.mean([metrics.matthews_corrcoef(a, b) for a, b in pairs]),
        "jaccard": np.mean([metrics.jaccard_score(a, b) for a, b in pairs]),
        "nogueira": 1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)),
    }


def as_json(case: Case) -> str:
    """One line for each key, so that a change shows in a diff."""
    lines = (
        f'  "{k}": {json.dumps(v, default=np.ndarray.tolist)}' for k, v in case.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}"


def main() -> None:
    """Write the fixture."""
    rng = np.random.default_rng(1)
    binary = two_classes(rng)
    cases = {
        "binary": binary,
        "many": four_classes(rng),
        "platt": platt(rng, binary),
        "stability": stability(rng),
    }
    body = ", ".join(f'"{name}": {as_json(case)}' for name, case in cases.items())
    FIXTURE.write_text("{" + body + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
