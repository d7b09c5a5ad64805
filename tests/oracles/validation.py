"""Write lab/fixtures/validation.json: synthetic predictions, and a validation's statistics.

Needs NumPy, scikit-learn, and SciPy, and Rscript with pROC, sandwich, Hmisc, metafor, pmsampsize and jsonlite.
Each statistic is keyed by its place in nrbm's JSON, for independent rows, for rows by patient, and
for weighted rows. The outside tools give each estimate and each row's influence on it. Those become
intervals by the rules in docs/evaluation.md.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from scipy.stats import t
from sklearn.metrics import average_precision_score, cohen_kappa_score, roc_auc_score

Array = NDArray[Any]

FIXTURE = Path(__file__).resolve().parents[2] / "lab/fixtures/validation.json"
ROWS, PATIENTS = 200, 80

R_PROGRAM = """
d <- as.data.frame(jsonlite::fromJSON(file("stdin")))
exact <- glm.control(epsilon = 1e-12)
kish <- function(parts) sum(parts)^2 / sum(parts^2)
statistics <- function(unit, w = rep(1, nrow(d))) {
  out <- list()
  put <- function(key, value, ends) {
    out[[key]] <<- unname(value)
    out[[paste0(key, "_interval")]] <<- unname(ends)
  }
  shares <- tapply(w, unit, sum) / sum(w)
  # The variance of a sum of a fit's coefficients, and the t quantile that goes with it.
  robust <- function(fit, terms, keep = TRUE) {
    influence <- numeric(nrow(d))
    influence[keep] <- sandwich::estfun(fit) %*% sandwich::bread(fit) %*% terms / nobs(fit)
    squares <- tapply(influence, unit, sum)^2 / (1 - shares)
    freedom <- 2 * sum(squares)^2 / sum((squares - mean(squares))^2)
    c(sum(squares), qt(0.975, min(freedom, kish(shares) - 1, na.rm = TRUE)))
  }
  student <- function(key, fit, terms = 1, back = identity) {
    value <- sum(terms * coef(fit))
    own <- robust(fit, terms)
    put(key, back(value), back(value + c(-1, 1) * own[2] * sqrt(own[1])))
  }
  wilson <- function(hit, keep) {
    hit <- as.numeric(hit[keep])
    p <- weighted.mean(hit, w[keep])
    is_weighted <- var(w) > 0
    if (is_weighted && min(sum(hit), sum(1 - hit)) < 5) return(c(p, NA, NA))
    n <- patients <- kish(tapply(w[keep], unit[keep], sum))
    if (p > 0 && p < 1) {
      n <- p * (1 - p) / robust(lm(hit ~ 1, weights = w[keep]), 1, keep)[1]
      if (!is_weighted) n <- min(n, length(hit))
    }
    if (patients < length(hit) - 0.5) {
      n <- n * (qt(0.975, length(hit) - 1) / qt(0.975, patients - 1))^2
    }
    lower <- function(p) {
      end <- suppressWarnings(prop.test(p * n, n, correct = FALSE))$conf.int[1]
      root <- max(0, 1 - 1 / (9 * p * n) - qnorm(0.95) / (3 * sqrt(p * n)))
      if (p * n < 3.5) min(end, p * root^3) else end
    }
    c(p, lower(p), 1 - lower(1 - p))
  }
  share <- function(key, hit, keep, back = identity) {
    own <- back(wilson(hit, keep))
    put(key, own[1], if (!anyNA(own)) own[2:3])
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
  share("/f_measure", called & is, called | is, function(j) 2 * j / (1 + j))
  squares <- (d$p - d$y)^2
  student("/brier", glm(squares ~ 1, quasibinomial, weights = w, control = exact), back = plogis)
  losses <- -dbinom(d$y, 1, d$p, log = TRUE)
  student("/log_loss", glm(losses ~ 1, quasipoisson, weights = w, control = exact), back = exp)
  for (place in c(0, 2, 7)) {
    at <- c(0.05, 1:9 / 10)[place + 1]
    prefix <- paste0("/thresholds/", place)
    calls(prefix, at, "/ppv")
    if (var(w) == 0) share(paste0(prefix, "/flagged"), d$p >= at, all)
    worth <- ifelse(is, 1, -at / (1 - at))
    out[[paste0(prefix, "/net_benefit")]] <- weighted.mean(worth * (d$p >= at), w)
    out[[paste0(prefix, "/net_benefit_of_all")]] <- weighted.mean(worth, w)
  }
  x <- qlogis(d$p)
  student("/calibration/slope", glm(d$y ~ x, quasibinomial, weights = w, control = exact), 0:1)
  student("/calibration/intercept", glm(d$y ~ offset(x), quasibinomial, weights = w, control = exact))
  ratio <- glm(d$y ~ offset(log(d$p)), quasipoisson, weights = w, control = exact)
  student("/calibration/observed_expected", ratio, back = exp)
  share("/calibration/bins/9/observed", is, d$p > quantile(d$p, 0.9))
  basis <- function(at) Hmisc::rcspline.eval(at, quantile(x, c(0.1, 0.5, 0.9)), inclx = TRUE)
  smooth <- glm(d$y ~ basis(x), quasibinomial, weights = w, control = exact)
  grid <- seq(quantile(d$p, 0.01), quantile(d$p, 0.99), length.out = 31)
  for (place in c(0, 12, 30)) {
    terms <- c(1, basis(qlogis(grid))[place + 1, ])
    student(paste0("/calibration/curve/", place, "/observed"), smooth, terms, plogis)
  }
  out
}
curve <- function(score, keep) pROC::roc(d$y[keep], score[keep], levels = 0:1, direction = "<")
scored <- !is.na(d$points)
paired <- pROC::roc.test(curve(d$points, scored), curve(d$p, scored), method = "delong")
cuts <- quantile(d$age, 1:3 / 4)
band <- d$age > cuts[1] & d$age <= cuts[2]
sites <- list(value = c(0.2, -0.4, 0.9, 0.1, 0.5, -0.1), variance = c(2, 5, 9, 1, 4, 30) / 100)
meta <- metafor::rma(sites$value, sites$variance, test = "adhoc", control = list(threshold = 1e-10))
upper <- confint(meta, level = 50, control = list(tol = 1e-10))$random[1, 3]
reach <- qt(0.975, 5) * sqrt(upper + max(meta$se^2, 1 / sum(1 / (sites$variance + upper))))
size <- function(...) pmsampsize::pmsampsize(type = "b", ...)$sample_size
sink(stderr())
sizes <- list(c(24, 0.174, 0.81, size(cstatistic = 0.81, parameters = 24, prevalence = 0.174)),
              c(10, 0.03, 0.7, size(cstatistic = 0.7, parameters = 10, prevalence = 0.03)),
              c(30, 0.4, 0.5, size(nagrsquared = 0.15, parameters = 30, prevalence = 0.4)),
              c(2, 0.5, 0.9, size(cstatistic = 0.9, parameters = 2, prevalence = 0.5)))
sink()
old <- d$age[!is.na(d$points)]
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  independent = statistics(seq_len(nrow(d))),
  by_patient = statistics(d$patient),
  weighted = statistics(d$patient, d$weight),
  sites = sites,
  pooled = list("/value" = meta$b[1], "/value_interval" = c(meta$ci.lb, meta$ci.ub),
                "/tau" = sqrt(meta$tau2), "/i_squared" = meta$I2 / 100,
                "/new_site" = meta$b[1] + c(-reach, reach)),
  sizes = sizes,
  line = rev(unname(coef(glm(y ~ qlogis(p), binomial, d, control = exact)))),
  rival = list("/rows" = sum(scored), "/auc" = paired$roc1$auc[1],
                "/difference/auc" = -diff(unname(paired$estimate))),
  band = list("/rows" = sum(band), "/auc" = curve(d$p, band)$auc[1]),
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
    shares = np.array([np.mean(units == unit) for unit in set(units)])
    squares = np.square(slopes) / (1 - shares)
    freedom = 2 * squares.sum() ** 2 / (len(squares) * squares.var())
    value, most = nudged(0, 0), 1 / np.square(shares).sum() - 1
    reach = (
        t.ppf(0.975, min(freedom, most))
        * np.sqrt(squares.sum())
        / (value * (1 - value))
    )
    return [expit(logit(value) - reach), expit(logit(value) + reach)]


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
        "weight": (random.integers(1, 9, size=ROWS) / 4 * (3 - 2 * labels)).tolist(),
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
    weighted = {"sample_weight": rows["weight"]}
    expected["weighted"] |= {
        "/auc": roc_auc_score(labels, risks, **weighted),
        "/average_precision": average_precision_score(labels, risks, **weighted),
        "/kappa": cohen_kappa_score(labels, risks >= 0.5, **weighted),
    }
    entries = (
        f"{json.dumps(key)}: {json.dumps(own)}"
        for key, own in (rows | expected).items()
    )
    FIXTURE.write_text("{" + ",\n".join(entries) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
