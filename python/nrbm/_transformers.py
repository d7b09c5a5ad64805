"""The models that learn without labels."""

import io
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array, check_random_state

from . import _native
from ._estimator import Estimator, WithUnits
from ._frames import is_frame, usable
from ._warnings import warn

# The Gibbs steps behind `h_samples_`.
BURN_IN = 100


# The rows that are rebuilt at a time.
BLOCK_ROWS = 4096


def parameter(name: str, about: str) -> Any:
    """An array of the model, which can be set or changed in place."""

    def get(self: "Transformer") -> NDArray[Any]:
        arrays = self.__dict__.setdefault("_arrays", {})
        if name not in arrays:
            values = self._stored(name)
            arrays[name] = values, values.copy()
        return arrays[name][0]

    def set(self: "Transformer", values: Any) -> None:
        self.__dict__.setdefault("_arrays", {})[name] = np.asarray(values), None

    return property(get, set, doc=about)


class Transformer(WithUnits, Estimator):
    # The arrays that the user holds, each with the values that the model has for it, if any.
    _arrays: dict[str, tuple[NDArray[Any], NDArray[Any] | None]]

    components_ = parameter(
        "weights",
        "The weights: a row for each unit, and a column for each of a matrix's, or else of `input_names_`.",
    )

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() or "weights" in vars(self).get(
            "_arrays", ()
        )

    @property
    def _model(self) -> _native.Model:
        arrays = vars(self).get("_arrays", {})
        if self.__sklearn_is_fitted__() and any(
            stored is None or not np.array_equal(held, stored)
            for held, stored in arrays.values()
        ):
            self._rebuild({name: held for name, (held, _) in arrays.items()})
        return super()._model

    def _learn(self, X: Any, y: Any, groups: Any, **how: Any) -> _native.Dataset:
        data = super()._learn(X, y, groups, **how)
        self.__dict__.pop("_arrays", None)
        return data

    def _stored(self, name: str) -> NDArray[Any]:
        """One of the model's arrays, in scikit-learn's layout."""
        values = self._parameter(name).T
        columns = None if name == "hidden_bias" else self._filled_columns()
        if columns is None:
            return values
        spread = np.zeros((*values.shape[:-1], self._fitted.width), values.dtype)
        spread[..., columns] = values
        return spread

    def _filled_columns(self) -> list[int] | None:
        """The columns that have inputs, if the fit left out others for being empty."""
        model = vars(self).get("_fitted")
        if model is None or vars(self).get("words") is not None or model.scales is None:
            return None
        columns = [column for column, _, _ in model.scales]
        return columns if len(columns) < model.width else None

    def _weights_of(self, components: NDArray[Any]) -> NDArray[Any]:
        """The model's weights, a row for each input, that give these `components_`."""
        return components[:, self._filled_columns() or slice(None)].T

    def _rebuild(self, held: dict[str, NDArray[Any]]) -> None:
        """Make the model of the arrays that the user holds, and of its own for the rest."""
        like = vars(self).get("_fitted")
        own = dict(np.load(io.BytesIO(like.parameters()))) if like else {}
        own.update(held)
        if "weights" in held:
            own["weights"] = self._weights_of(
                check_array(held["weights"], input_name="components_")
            )
        if "visible_bias" in held:
            own["visible_bias"] = own["visible_bias"][
                self._filled_columns() or slice(None)
            ]
        arrays = [own["weights"]]
        for name, length in zip(("visible_bias", "hidden_bias"), own["weights"].shape):
            arrays.append(own.get(name, np.zeros(length)))
            if arrays[-1].shape != (length,):
                raise ValueError(
                    f"`components_` needs a {name.replace('_', ' ')} of shape ({length},), and not {arrays[-1].shape}; set it too"
                )
        plain = [np.ascontiguousarray(one, np.float32) for one in arrays]
        model = _native.Model.of_weights(self._kind, plain, like)
        if like:
            self._fitted = model
        else:
            self._adopt_file(model)
        self._arrays = {name: (values, values.copy()) for name, values in held.items()}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a frame, an array or a sparse matrix. `y` is ignored."""
        self._learn(X, None, None)
        self.__dict__.pop("_random", None)
        return self

    def reconstruct(self, X: Any, *, fill: bool = False) -> NDArray[np.float32]:
        """Each row as its parts rebuild it. With `fill`, only its NaNs change.

        A matrix comes back in its own units, and anything else as `input_names_`.
        """
        model = self._model
        values, messages = model.reconstruct(self._dataset(X), fill, self._machine())
        warn(messages)
        width = model.width if model.fills_blanks else len(model.inputs)
        return np.frombuffer(values, np.float32).reshape(-1, width)


class BoltzmannMachine(Transformer):
    """What scikit-learn's `BernoulliRBM` offers."""

    random_state: Any
    seed: int | None

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one pass over these rows. The first rows fix how values are scaled, so they should be typical."""
        self._learn(X, None, None, partly=True)
        return self

    intercept_hidden_ = parameter("hidden_bias", "The bias of each hidden unit.")
    intercept_visible_ = parameter("visible_bias", "The bias of each input.")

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

    init: str | None
    reconstruction_err_: float

    components_ = parameter(
        "weights",
        "A row for each factor. If `X` is all numbers, it has `X`'s columns and units, and otherwise `input_names_`.",
    )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a frame, an array or a sparse matrix. `y` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from the rows, and return their factors."""
        X = usable(X)
        factors = self._fit(X)
        return self._features(X) if factors is None else factors

    def _fit(self, X: Any) -> NDArray[Any] | None:
        """Fit, and measure the error if `X` is all numbers, for which their factors are found."""
        if self.init not in (None, "random"):
            raise ValueError(
                f"`init={self.init!r}` is not offered; leave it out, or give 'random'"
            )
        X = usable(X)
        super().fit(X)
        self.__dict__.pop("reconstruction_err_", None)
        if self._model.scales is None or self._model.width != self.n_features_in_:
            return None
        rows = (
            X.to_numpy() if is_frame(X) else X if sparse.issparse(X) else np.asarray(X)
        )
        if rows.dtype.kind not in "fiub":
            return None
        factors = self._features(X)
        self.reconstruction_err_ = distance(
            rows, factors, self._stored("weights"), self._scales()[1]
        )
        return factors

    def _scales(
        self,
    ) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]:
        """For a matrix: each input's column of the model, each column of `X`'s value at 0, and each input's span."""
        columns, low, high = np.array(self._fitted.scales).T
        columns = columns.astype(np.intp)
        return (
            columns,
            self._by_column(low[None].astype(np.float32), columns)[0],
            (high - low).astype(np.float32),
        )

    def _stored(self, name: str) -> NDArray[Any]:
        weights = self._parameter(name).T
        if self._model.scales is None:
            return weights
        columns, _, span = self._scales()
        return self._by_column(weights * span, columns)

    def _weights_of(self, components: NDArray[Any]) -> NDArray[Any]:
        if "_fitted" not in vars(self) or self._fitted.scales is None:
            return components.T
        columns, low, span = self._scales()
        if components.shape[1] != len(low):
            raise ValueError(
                f"`components_` needs {len(low)} columns, and has {components.shape[1]}"
            )
        places = np.array(self._fitted.positions[0])[columns]
        return (components[:, places] / np.where(span > 0, span, np.inf)).T

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """The rows that these factors stand for: `X @ components_`, plus each column's lowest value in
        training if it was scaled from that.
        """
        factors = check_array(X, accept_sparse=True, dtype=[np.float64, np.float32])
        if factors.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {factors.shape[1]} factors, but the model has {self.n_components_}"
            )
        rows = factors @ self._stored("weights")
        return rows if self._model.scales is None else rows + self._scales()[1]

    @property
    def n_components_(self) -> int:
        """The number of factors."""
        return self._model.features

    @property
    def n_iter_(self) -> int:
        """The passes that the fit took."""
        return self.settings_.get("epochs", 0)


def distance(
    rows: Any, factors: NDArray[Any], parts: NDArray[Any], low: NDArray[Any]
) -> float:
    """The Frobenius norm of `rows - factors @ parts - low`. Sparse rows are never made dense."""
    parts = np.vstack([parts, low]).astype(np.float64)
    rows, gram, total = (
        rows.tocsr() if sparse.issparse(rows) else rows,
        parts @ parts.T,
        0.0,
    )
    for first in range(0, rows.shape[0], BLOCK_ROWS):
        block = rows[first : first + BLOCK_ROWS].astype(np.float64)
        own = np.column_stack(
            [factors[first : first + BLOCK_ROWS], np.ones(block.shape[0])]
        )
        squares = block.multiply(block) if sparse.issparse(block) else block * block
        total += squares.sum() + (own * (own @ gram - 2 * (block @ parts.T))).sum()
    return float(np.sqrt(max(total, 0.0)))
