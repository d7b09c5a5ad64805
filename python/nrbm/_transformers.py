"""The models that learn without labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from ._estimator import Estimator, WithUnits
from ._warnings import warn

# The Gibbs steps behind `h_samples_`.
BURN_IN = 100


class Transformer(WithUnits, Estimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a frame, an array or a sparse matrix. `y` is ignored."""
        self._learn(X, None, None)
        self.__dict__.pop("_random", None)
        return self


class BoltzmannMachine(Transformer):
    """What scikit-learn's `BernoulliRBM` offers."""

    random_state: Any
    seed: int | None

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one pass over these rows. The first rows fix how values are scaled, so they should be typical."""
        self._learn(X, None, None, partly=True)
        return self

    @property
    def intercept_hidden_(self) -> NDArray[np.float32]:
        """The bias of each hidden unit."""
        return self._parameter("hidden_bias")

    @property
    def intercept_visible_(self) -> NDArray[np.float32]:
        """The bias of each input."""
        return self._parameter("visible_bias")

    @property
    def random_state_(self) -> np.random.RandomState:
        """The source of the draws of `gibbs`."""
        return self.__dict__.setdefault(
            "_random", check_random_state(self.settings_.get("seed", 0) % 2**32)
        )

    @property
    def h_samples_(self) -> NDArray[np.float64]:
        """A batch of hidden states drawn from the model, by Gibbs sampling."""
        rows = self.settings_.get("batch", 1)
        states = np.frombuffer(self._model.hidden_samples(rows, BURN_IN), np.float32)
        return states.reshape(rows, -1).astype(np.float64)

    def gibbs(self, v: Any) -> NDArray[np.bool_]:
        """Take one step of Gibbs sampling from these rows, and return the inputs that are drawn."""
        random = vars(self).get("_random") or self.random_state_
        rows = v if np.ndim(v) != 1 else [v]
        data, seed = self._dataset(rows), random.randint(2**31 - 1)
        drawn = np.frombuffer(
            self._model.gibbs(data, seed, self._machine()), np.float32
        )
        visible = drawn.reshape(np.shape(rows)[0], -1).astype(bool)
        return visible if np.ndim(v) != 1 else visible[0]

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Each row's pseudo-log-likelihood, with inputs rounded to 0 or 1. It is exact, and not an estimate."""
        scores, messages = self._model.score(self._dataset(X), self._machine())
        warn(messages)
        return np.array(scores)


class NRBM(BoltzmannMachine, kind="nrbm"):
    """The nonnegative restricted Boltzmann machine, which finds the parts of images, tables and text.

    Whatever is None is chosen as `nrbm train` chooses it.
    """


class RBM(BoltzmannMachine, kind="rbm"):
    """The plain restricted Boltzmann machine, which can stand in for scikit-learn's `BernoulliRBM`.

    Whatever is None is chosen as `nrbm train --model rbm` chooses it.
    """


class NMF(Transformer, kind="nmf"):
    """Nonnegative matrix factorisation of the encoded rows.

    Whatever is None is chosen as `nrbm train --model nmf` chooses it.
    """
