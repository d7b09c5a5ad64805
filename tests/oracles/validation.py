"""Write lab/fixtures/validation.json: synthetic predictions, and a validation's statistics.

Needs NumPy, scikit-learn, and Rscript with pROC, sandwich, Hmisc and jsonlite (Debian's r-cran-*).
Each statistic is keyed by its place in nrbm's JSON, for independent rows and for rows by patient.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

Array = NDArray[Any]

FIXTURE = Path(__file__).resolve().parents[2] / "lab/fixtures/validation.json"
ROWS, PATIENTS = 200, 80
NORMAL_975 = 1.959963984540054

R_PROGRAM = """
d <- as.data.frame(jsonlite::fromJSON(file("stdin")))
z <- qnorm(0.975)
exact <- glm.control(epsilon = 1e-12)
statistics <- function(unit) {
  out <- list()
  put <- function(key, value, ends) {
    out[[key]] <<- unname(value)
    out[[paste0(key, "_interval")]] <<- unname(ends)
  }
  robust <- function(fit, keep = TRUE) {
    sandwich::vcovCL(fit, cluster = unit[keep], type = "HC0", cadjust = FALSE)
  }
  normal <- function(key, fit, at = 1, back = identity, keep = TRUE) {
    value <- coef(fit)[at]
    put(key, back(value), back(value + c(-z, z) * sqrt(robust(fit, keep)[at, at])))
  }
  share <- function(key, hit, keep) {
    hit <- as.numeric(hit[keep])
    p <- mean(hit)
    n <- length(unique(unit[keep]))
    if (p > 0 && p < 1) n <- min(p * (1 - p) / robust(lm(hit ~ 1), keep)[1], length(hit))
    put(key, p, suppressWarnings(prop.test(p * n, n, correct = FALSE))$conf.int[1:2])
  }
  is <- d$y == 1
  all <- rep(TRUE, nrow(d))
  calls <- function(prefix, at, ppv) {
    called <- d$p >= at
    share(paste0(prefix, "/sensitivity"), called, is)
    share(paste0(prefix, "/specificity"), !called, !is)
    share(paste0(prefix, ppv), is, called)
    share(paste0(prefix, "/npv"), !is, !called)
  }
  calls("", 0.5, "/precision")
  called <- d$p >= 0.5
  share("/accuracy", called == is, all)
  both <- called + is
  normal("/f_measure", lm((2 * called * is / both)[both > 0] ~ 1, weights = both[both > 0]),
         keep = both > 0)
  normal("/brier", lm((d$p - d$y)^2 ~ 1))
  normal("/log_loss", lm(-dbinom(d$y, 1, d$p, log = TRUE) ~ 1))
  for (place in c(0, 2, 7)) {
    at <- c(0.05, 1:9 / 10)[place + 1]
    prefix <- paste0("/thresholds/", place)
    calls(prefix, at, "/ppv")
    share(paste0(prefix, "/flagged"), d$p >= at, all)
    worth <- ifelse(is, 1, -at / (1 - at))
    normal(paste0(prefix, "/net_benefit"), lm(worth * (d$p >= at) ~ 1))
    out[[paste0(prefix, "/net_benefit_of_all")]] <- mean(worth)
  }
  x <- qlogis(d$p)
  normal("/calibration/slope", glm(d$y ~ x, binomial, control = exact), 2)
  normal("/calibration/intercept", glm(d$y ~ offset(x), binomial, control = exact))
  normal("/calibration/observed_expected", glm(d$y ~ offset(log(d$p)), poisson, control = exact),
         back = exp)
  share("/calibration/bins/9/observed", is, d$p > quantile(d$p, 0.9))
  basis <- function(at) Hmisc::rcspline.eval(at, quantile(x, c(0.1, 0.5, 0.9)), inclx = TRUE)
  smooth <- glm(d$y ~ basis(x), binomial, control = exact)
  grid <- seq(quantile(d$p, 0.01), quantile(d$p, 0.99), length.out = 31)
  for (place in c(0, 12, 30)) {
    terms <- c(1, basis(qlogis(grid))[place + 1, ])
    height <- sum(terms * coef(smooth))
    error <- sqrt(drop(terms %*% robust(smooth) %*% terms))
    put(paste0("/calibration/curve/", place, "/observed"), plogis(height),
        plogis(height + c(-z, z) * error))
  }
  out
}
curve <- function(score, keep) pROC::roc(d$y[keep], score[keep], levels = 0:1, direction = "<")
scored <- !is.na(d$points)
paired <- pROC::roc.test(curve(d$points, scored), curve(d$p, scored), method = "delong")
cuts <- quantile(d$age, 1:3 / 4)
band <- d$age > cuts[1] & d$age <= cuts[2]
old <- d$age[!is.na(d$points)]
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  independent = statistics(seq_len(nrow(d))),
  by_patient = statistics(d$patient),
  line = rev(unname(coef(glm(y ~ qlogis(p), binomial, d, control = exact)))),
  rival = list("/rows" = sum(scored), "/auc" = paired$roc1$auc[1],
                "/difference/auc_interval" = paired$conf.int[1:2]),
  band = list("/rows" = sum(band), "/auc_interval" = pROC::ci.auc(curve(d$p, band))[c(1, 3)]),
  spread = list("/quartiles" = unname(cuts), "/mean" = mean(d$age), "/sd" = sd(d$age)),
  shift = list("/mean" = mean(old + 9), "/sd" = sd(old), "/training_mean" = mean(d$age),
               "/training_sd" = sd(d$age), "/missing" = mean(!scored),
               "/standardised_difference" =
                 (mean(old + 9) - mean(d$age)) / sqrt((var(old) + var(d$age)) / 2)),
  above_training = unname(wilcox.test(old + 9, d$age)$statistic) / length(old) / nrow(d)
)))
"""


def average_precision(labels: Array, risks: Array, units: Array) -> list[float]:
    """The interval from scikit-learn's derivative in each patient's weight."""

    def nudged(unit: int, step: float) -> float:
        weights = 1 + step * (units == unit)
        return float(average_precision_score(labels, risks, sample_weight=weights))

    slopes = [(nudged(unit, 1e-4) - nudged(unit, -1e-4)) / 2e-4 for unit in set(units)]
    reach = NORMAL_975 * float(np.linalg.norm(slopes))
    return [nudged(0, 0) - reach, nudged(0, 0) + reach]


def main() -> None:
    random = np.random.default_rng(7)
    patient = random.integers(PATIENTS, size=ROWS)
    stated = 1.5 * random.normal(size=PATIENTS)[patient] + 0.5 * random.normal(
        size=ROWS
    )
    luck = random.logistic(size=PATIENTS)[patient] + 0.5 * random.normal(size=ROWS)
    labels = (0.9 * stated - 0.4 + luck > 0).astype(int)
    # 256ths make ties, and are exact in single precision.
    risks = np.clip(np.round(256 / (1 + np.exp(-stated))), 1, 255) / 256
    points = np.round(stated + random.normal(size=ROWS) + 5).tolist()
    rows = {
        "patient": patient.tolist(),
        "y": labels.tolist(),
        "p": risks.tolist(),
        "points": [None if at % 9 == 0 else own for at, own in enumerate(points)],
        "age": np.round(random.gamma(20, 3, size=ROWS)).tolist(),
    }
    command = ["Rscript", "-e", "source(commandArgs(TRUE))"]
    program = FIXTURE.with_suffix(".R")
    try:
        program.write_text(R_PROGRAM, encoding="utf-8")
        output = subprocess.check_output(
            [*command, program], input=json.dumps(rows), text=True
        )
    finally:
        program.unlink()
    expected = json.loads(output)
    for name, units in [("independent", np.arange(ROWS)), ("by_patient", patient)]:
        expected[name]["/average_precision_interval"] = average_precision(
            labels, risks, units
        )
    entries = (
        f"{json.dumps(key)}: {json.dumps(own)}"
        for key, own in (rows | expected).items()
    )
    FIXTURE.write_text("{" + ",\n".join(entries) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
