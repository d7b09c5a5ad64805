"""What every estimator has: its keywords, its model file, and the way from `X` to the model's columns."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import NotFittedError

from . import _keywords, _native
from ._frames import is_annotated, is_frame, usable
from ._progress import Bar
from ._results import FilePath, Parts, Report
from ._rows import Matrix, Rows, Table, names_for, rows_of, values_of
from ._threads import Machine, threads
from ._warnings import warn

# The estimator for each kind of model, and for whether it is of the time to an event.
KINDS: dict[tuple[str, bool], type["Estimator"]] = {}


class Estimator(BaseEstimator):
    """A model of one kind. A subclass names the kind, and gets the keywords of its settings."""

    _kind: ClassVar[str]
    _is_timed: ClassVar[bool] = False
    _fitted: _native.Model
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    n_jobs: int | None
    verbose: int | None

    if TYPE_CHECKING:

        def __init__(
            self,
            n_components: int | None = None,
            *,
            random_state: int | np.random.RandomState | None = None,
            positive: Any = None,
            columns: Any = None,
            ignore: Sequence[str | int] | None = None,
            categorical: Sequence[str | int] | None = None,
            numeric: Sequence[str | int] | None = None,
            codes: Sequence[str | int] | None = None,
            increasing: Sequence[str | int] | None = None,
            decreasing: Sequence[str | int] | None = None,
            group: str | int | None = None,
            date: str | int | None = None,
            text: str | int | None = None,
            missing: Sequence[Any] | None = None,
            table: bool | None = None,
            n_jobs: int | None = None,
            verbose: int | None = None,
            **settings: Any,
        ) -> None: ...

    def __init_subclass__(cls, kind: str | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if kind:
            cls._kind, cls.__module__, KINDS[kind, cls._is_timed] = kind, "nrbm", cls
            _keywords.declare(
                cls, kind, is_classifier=hasattr(cls, "predict"), is_timed=cls._is_timed
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def _model(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet; call `fit()` first"
            )
        return self._fitted

    def _machine(self) -> Machine:
        return threads(self.n_jobs), None

    def _adopt(self, model: _native.Model, names: list[str] | None, width: int) -> None:
        self._fitted, self.n_features_in_ = model, width
        for name in ("feature_names_in_", "update_"):
            self.__dict__.pop(name, None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _adopt_file(self, model: _native.Model) -> None:
        names = model.training_columns
        self._adopt(model, names, len(names) if names else model.width)
        self._is_loaded = True

    def _learn(
        self,
        X: Any,
        y: Any,
        groups: Any,
        *,
        like: _native.Dataset | None = None,
        partly: bool = False,
        weights: Any = None,
    ) -> _native.Dataset:
        """Fit a new model, or `partly`, make one pass from the present one."""
        X, keywords = usable(X), vars(self)
        settings = _keywords.settings_of(keywords)
        earlier = self._model if partly and self.__sklearn_is_fitted__() else None
        roles = _keywords.roles_of(keywords, X)
        if earlier:
            roles = {name: roles[name] for name in ("missing", "text") if name in roles}
        rows = rows_of(
            X,
            y,
            groups,
            roles,
            names=self._names() if earlier else None,
            weights=weights,
        )
        names, (height, width) = rows.values.names, rows.values.shape
        outcome = (y if isinstance(y, str) else None, roles.get("time"))
        names = names and [name for name in names[:width] if name not in outcome]
        width = len(names) if names else width
        if earlier and names is None:
            self._check_width(width)
        if y is not None and height == 1 and not partly:
            raise ValueError(
                "X has 1 sample, but a classifier needs rows of two classes"
            )
        data = _native.Dataset(rows, like)
        warn([] if earlier else data.warnings())
        with Bar(self.verbose) as progress:
            machine = threads(self.n_jobs), progress
            if partly:
                model, messages = _native.Model.partial_fit(
                    earlier, data, self._kind, settings, machine
                )
            else:
                model, messages = _native.Model.fit(data, self._kind, settings, machine)
        warn(messages)
        if earlier:
            self._fitted = model
        else:
            self._adopt(model, names, width)
            self._is_loaded = False
        return data

    def _names(self) -> list[str] | None:
        return (
            list(self.feature_names_in_) if "feature_names_in_" in vars(self) else None
        )

    def _check_width(self, width: int) -> None:
        # A file does not say how wide its training array was, so the library is then the judge.
        if width != self.n_features_in_ and not self._is_loaded:
            name = type(self).__name__
            raise ValueError(
                f"X has {width} features, but {name} is expecting {self.n_features_in_} features as input."
            )

    def _dataset(self, X: Any) -> _native.Dataset:
        """Rows to apply the model to. Columns are matched by name where both sides have names."""
        X = usable(X)
        model = self._model
        values = values_of(X, to_apply=True, has_blanks=model.fills_blanks)
        width, names = values.shape[1], vars(self).get("feature_names_in_")
        if values.names is None or names is None:
            self._check_width(width)
            takes_names = names is not None and len(names) == width
            if (
                isinstance(values, Matrix)
                and values.form != "sparse"
                and (
                    width != model.width
                    or model.has_levels
                    or (takes_names and is_frame(X))
                )
            ):
                values = values_of(X, as_table=True)
            if isinstance(values, Table) and takes_names:
                values.names = names_for(X, list(self.feature_names_in_))
        elif isinstance(values, Table) and any(
            getattr(getattr(X, "index", None), "names", ())
        ):
            values.add_index(X, model.columns)
        return _native.Dataset(Rows(values))

    def _by_column(
        self, values: NDArray[Any], columns: Any = slice(None)
    ) -> NDArray[Any]:
        """Rows of numbers for some of the model's `columns`, as rows for those of the training `X`.

        A column that was left out gets 0, and one that became two gets the larger.
        """
        positions, label = self._fitted.positions
        places = np.array(positions)[columns]
        if label is not None and self._fitted.label not in (self._names() or ()):
            places -= places > label
        spread = np.zeros(
            (len(values), max(self.n_features_in_, places.max() + 1)), values.dtype
        )
        for row, own in zip(spread, values):
            order = np.argsort(np.abs(own))
            row[places[order]] = own[order]
        return spread if self._is_loaded else spread[:, : self.n_features_in_]

    def _parameter(self, name: str) -> NDArray[np.float32]:
        with np.load(io.BytesIO(self._model.parameters())) as arrays:
            return arrays[name]

    @property
    def input_names_(self) -> NDArray[np.object_]:
        """What each of the model's inputs means, such as `age >= 70`. A column may give several."""
        return np.array(self._model.inputs, dtype=object)

    @property
    def settings_(self) -> dict[str, Any]:
        """The settings that it was trained with, including those chosen from the rows."""
        return self.describe().to_dict()["settings"]

    def describe(self) -> Report:
        """What the model is, and how it reads each column, as `nrbm inspect` shows it."""
        return Report(self._model.describe())

    def to_bytes(self) -> bytes:
        """The model file."""
        return self._model.to_bytes()

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write the model file, which `nrbm.load`, the command line and the C library read.

        It replaces only an earlier result of the same kind, unless `force`.
        """
        self._model.save(path, force)

    def export(
        self,
        path: FilePath,
        format: Literal["c99", "c", "npz"] | None = None,
        *,
        force: bool = False,
    ) -> None:
        """Write the model for other tools.

        Parameters
        ----------
        path
            `risk.c` gives plain C that needs no library, with `risk.h` beside it. `risk.h` gives a header
            that holds the model for libnrbm, and `risk.npz` the parameters.
        format
            The form to write, where the name's ending does not say.
        force
            Whether to replace a file that is not an earlier export of the same form.
        """
        self._model.export(path, format, force)


class WithUnits(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """For a model that has hidden units or factors."""

    if TYPE_CHECKING:
        _model: Any
        _dataset: Any
        _machine: Any
        _parameter: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self._model.features

    @property
    def components_(self) -> NDArray[np.float32]:
        """The weights: a row for each unit, and a column for each of `input_names_`."""
        return self._parameter("weights").T

    def transform(self, X: Any) -> Any:
        """Each row's hidden posteriors or factors: `float64` for an array of that type, and otherwise `float32`.

        An AnnData gives a frame with its cells' names, which `obsm` takes.
        """
        X = usable(X)
        features = self._features(X)
        if not is_annotated(X):
            return features
        return type(X.obs)(features, X.obs_names, self.get_feature_names_out())

    def _features(self, X: Any) -> NDArray[Any]:
        values, messages = self._model.transform(self._dataset(X), self._machine())
        warn(messages)
        features = np.frombuffer(values, np.float32).reshape(-1, self._n_features_out)
        return (
            features.astype(np.float64)
            if getattr(X, "dtype", None) == np.float64
            else features
        )

    def parts(self, top: int = 10, *, shape: tuple[int, int] | None = None) -> Parts:
        """What the units have learned: the `top` inputs of each, and tiles for pictures of `(height, width)`."""
        return Parts(*self._model.parts(top, shape))
