"""The models that predict a class."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _keywords, _native
from ._estimator import WithUnits
from ._frames import check_paired, usable
from ._predictor import Linear, Predictor, classes_of
from ._rows import is_structured, labels_of, rows_of
from ._warnings import warn


class Classifier(ClassifierMixin, Predictor):
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> Self:
        """Fit the encoder, the model, its calibration and its threshold.

        Parameters
        ----------
        X
            A pandas, polars or Arrow table, a dict of columns, an array or a sparse matrix.
        y
            The labels, or the name of their column in `X`. A row without one is left out.
        sample_weight
            How many of the population each row stands for, or the name of that column. Only their ratios matter.
        groups
            Each row's patient, or the name of that column. A patient's rows are held out together.
        """
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if is_structured(y):
            raise ValueError(
                "y holds events and their times; fit those with SurvivalRBM, SurvivalLasso or SurvivalNet"
            )
        X = usable(X)
        data = self._learn(X, y, groups, weights=sample_weight)
        self._set_classes(classes_of(self._model.classes, labels_of(X, y), data))
        return self

    def _predict(self, X: Any) -> list[bytearray]:
        answers, messages = self._model.predict(self._dataset(X), self._machine())
        warn(messages)
        return answers

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. Of two, the positive one is predicted from `threshold_` up, which need not be 0.5."""
        classes = np.frombuffer(self._predict(X)[0], np.uint32)
        return self._file_classes[classes]

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Each row's probability of each of `classes_`, with the bits that the command line and C give."""
        values = np.frombuffer(self._predict(X)[1], np.float32)
        return values.reshape(-1, len(self._order)).take(self._order, axis=1)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class `predict` gives."""
        check_paired(X, y, "y")
        return super().score(X, y, sample_weight)


class ClassRBM(WithUnits, Classifier, kind="classrbm"):
    """The classification RBM, which predicts from a table as it is, with no tuning.

    Whatever is None is chosen as `nrbm train --label` chooses it.
    """

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Make one pass over these rows. Nothing is held out, so the model is neither tuned nor calibrated.

        The first rows fix the encoder, so they should be typical. Give all the `classes` with them, unless
        they hold every one.
        """
        X = usable(X)
        if self.__sklearn_is_fitted__():
            self._learn(X, y, None, partly=True)
            return self
        labels, like = labels_of(X, y), None
        if classes is not None:
            # As many rows as a real table would have, or many classes would be taken for ids.
            labels = np.repeat(np.unique(classes), 2)
            roles = _keywords.roles_of({"positive": self.positive})
            like = _native.Dataset(
                rows_of(np.zeros((len(labels), 1)), labels, None, roles)
            )
        data = self._learn(X, y, None, like=like, partly=True)
        self._set_classes(classes_of(self._model.classes, labels, like or data))
        return self


class Lasso(Linear, Classifier, kind="lasso"):
    """Logistic regression with an L1 penalty, on the encoded columns."""


class NRBMLasso(WithUnits, Classifier, kind="nrbm+lasso"):
    """A lasso on the features of a nonnegative RBM."""


class RBMLasso(WithUnits, Classifier, kind="rbm+lasso"):
    """A lasso on the features of a plain RBM."""


class NMFLasso(WithUnits, Classifier, kind="nmf+lasso"):
    """A lasso on the factors of a nonnegative matrix factorisation."""


class Net(Linear, Classifier, kind="net"):
    """An elastic net, with one input for each number."""


class NRBMNet(Linear, Classifier, kind="nrbm+net"):
    """An elastic net on the inputs, and on the groups of them that a nonnegative RBM finds."""
