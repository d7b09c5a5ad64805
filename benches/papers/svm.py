"""LIBSVM's one-against-one Gaussian SVM, given kernels from BLAS, which is several times faster."""

from itertools import combinations

import numpy as np
from sklearn.svm import SVC
from workbench import Floats, Labels


def gaussian(a: Floats, b: Floats) -> Floats:
    kernel = a @ b.T
    kernel -= 0.5 * (a * a).sum(axis=1)[:, None]
    kernel -= 0.5 * (b * b).sum(axis=1)
    np.exp(kernel, out=kernel)
    return kernel


def predict(
    train: Floats, labels: Labels, test: Floats, width: float = 1, cost: float = 10
) -> Labels:
    """Gamma is `width` over the total variance of the features."""
    variances = train.var(axis=0)
    # Dead units add nothing to any distance.
    live, mean = variances > 1e-4 * variances.max(), train.mean(axis=0)
    scale = np.float32(np.sqrt(2 * width / variances.sum()))
    train, test = ((train - mean)[:, live] * scale, (test - mean)[:, live] * scale)
    classes = np.unique(labels)
    members = [train[labels == label] for label in classes]
    within = [gaussian(rows, rows) for rows in members]
    largest = sum(sorted(map(len, members))[-2:])
    storage, votes = np.empty(largest**2), np.zeros((len(test), len(classes)))
    for a, b in combinations(range(len(classes)), 2):
        rows, first = np.vstack([members[a], members[b]]), len(members[a])
        kernel = storage[: len(rows) ** 2].reshape(len(rows), len(rows))
        between = gaussian(members[a], members[b])
        kernel[:first, :first], kernel[first:, first:] = within[a], within[b]
        kernel[:first, first:], kernel[first:, :first] = between, between.T
        svm = SVC(C=cost, kernel="precomputed").fit(
            kernel, np.arange(len(rows)) >= first
        )
        second = (
            gaussian(test, rows[svm.support_]) @ svm.dual_coef_[0] + svm.intercept_[0]
            > 0
        )
        votes[np.arange(len(test)), np.where(second, b, a)] += 1
    predicted: Labels = classes[votes.argmax(axis=1)]
    return predicted
