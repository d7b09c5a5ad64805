# glmnet's elastic net (alpha 0.5) with stability selection, for `stability.py glmnet`.
# Usage: Rscript benches/stability_peer.R TABLE.csv SHUFFLES
# The table has the label y, and may have patient and is_test. With shuffles, it prints the
# consistency at 25 less that with shuffled labels, the latter, and the AUC. With none, it prints
# an empty line and then the columns, those selected most often first.

arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[1], check.names = FALSE)
shuffles <- as.integer(arguments[2])
set.seed(1)
is_test <- if (is.null(d[["is_test"]])) rep(FALSE, nrow(d)) else d$is_test == 1
everyone <- as.matrix(d[setdiff(names(d), c("y", "patient", "is_test"))])
x <- everyone[!is_test, ]
y <- d$y[!is_test]
ids <- if (is.null(d[["patient"]])) seq_along(y) else d$patient[!is_test]
patients <- split(seq_along(y), ids)
spreads <- apply(x, 2, sd)

net <- function(rows, y, ...) glmnet::glmnet(x[rows, ], y[rows], "binomial", alpha = 0.5, ...)

# The lambda of least log loss in five folds of the patients, and a short path down to it.
tuned_path <- function(y) {
  folds <- integer(length(y))
  folds[unlist(patients)] <- rep(sample(rep_len(1:5, length(patients))), lengths(patients))
  cv <- glmnet::cv.glmnet(x, y, family = "binomial", alpha = 0.5, foldid = folds,
    nlambda = 15, lambda.min.ratio = 0.02)
  cv$lambda.min * c(4, 2, 1)
}

# As nrbm measures it: the top 25 by standardised weight, in ten bootstraps of the patients.
draws <- replicate(10, unlist(sample(patients, replace = TRUE)), simplify = FALSE)
bootstraps <- function(y) {
  path <- tuned_path(y)
  sapply(draws, function(rows) as.numeric(coef(net(rows, y, lambda = path), s = min(path))))
}
consistency <- function(weights) {
  sizes <- abs(weights[-1, ]) * spreads
  chosen <- apply(sizes, 2, function(size) size > 0 & rank(-size, ties.method = "max") <= 25)
  pairs <- suppressWarnings(cor(chosen))[upper.tri(diag(10))]
  mean(ifelse(is.na(pairs), 0, pairs))
}
shuffled <- function() {
  gift <- function(rows, donor) rep_len(y[donor], length(rows))
  replace(y, unlist(patients), unlist(Map(gift, patients, sample(patients))))
}
auc <- function(scores, y) {
  y <- y[!is.na(scores)]
  (mean(rank(na.omit(scores))[y == 1]) - (sum(y) + 1) / 2) / sum(y == 0)
}

if (shuffles > 0) {
  weights <- bootstraps(y)
  control <- mean(replicate(shuffles, consistency(bootstraps(shuffled()))))
  scores <- cbind(1, everyone) %*% weights
  if (!any(is_test)) for (draw in 1:10) scores[draws[[draw]], draw] <- NA
  tested <- if (any(is_test)) is_test else !is_test
  cat(consistency(weights) - control, control, auc(rowMeans(scores, na.rm = TRUE)[tested], d$y[tested]))
}

# Meinshausen and Buehlmann: the share of 100 halves of the patients that select each column.
if (shuffles == 0) {
  path <- tuned_path(y)
  selected <- replicate(100, {
    half <- unlist(sample(patients, length(patients) %/% 2))
    as.numeric(coef(net(half, y, lambda = path), s = min(path)))[-1]
  })
  cat("", colnames(x)[order(-rowMeans(selected != 0), -abs(rowMeans(selected)) * spreads)], sep = "\n")
}
