"""What a model that predicts can do, whether of a class or of the time to an event."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from . import _keywords, _native
from ._columns import library_of
from ._estimator import Estimator
from ._frames import usable
from ._results import FilePath, Report, columns_of, frame_like
from ._rows import rows_of
from ._warnings import warn


def typed(names: list[str]) -> NDArray[Any]:
    """A model file's classes, which are text, as the booleans or whole numbers that they spell."""
    if sorted(names) == ["False", "True"]:
        return np.array([name == "True" for name in names])
    if all(
        name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names
    ):
        numbers = [int(name) for name in names]
        # Only labels that were text are in another order.
        if numbers == sorted(numbers):
            return np.array(numbers)
    return np.array(names, dtype=object)


def classes_of(
    names: list[str], labels: NDArray[Any], data: _native.Dataset
) -> NDArray[Any]:
    """The user's own label for each class, unless the library merged some."""
    classes = np.array(data.classes())
    labels, classes = labels[classes >= 0], classes[classes >= 0]
    if len(set(labels.tolist())) != len(names):
        return typed(names)
    own = labels[np.unique(classes, return_index=True)[1]]
    return (
        own
        if own.dtype != object or any(isinstance(one, str) for one in own)
        else np.array(own.tolist())
    )


def timing_of(job: str, keywords: dict[str, Any]) -> dict[str, Any]:
    for name in keywords.keys() - (_keywords.OF_TIMES - {"horizon"}):
        raise TypeError(f"{job}() got an unexpected keyword argument {name!r}")
    return keywords


class Predictor(Estimator):
    classes_: NDArray[Any]
    update_: Report
    # With scikit-learn's routing of metadata, a search passes these on without being asked to.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def _set_classes(self, in_file: NDArray[Any]) -> None:
        # scikit-learn needs them sorted, which those of an older model file may not be.
        is_mixed = in_file.dtype == object and len({type(one) for one in in_file}) > 1
        self._order = np.argsort(in_file.astype(str) if is_mixed else in_file)
        self._file_classes, self.classes_ = in_file, in_file[self._order]

    def _adopt_file(self, model: _native.Model) -> None:
        super()._adopt_file(model)
        self._set_classes(typed(model.classes))

    def _table(self, X: Any, job: Callable[..., Any]) -> Any:
        table, messages = job(self._dataset(X), self._machine())
        warn(messages)
        return frame_like(X, columns_of(table, self._file_classes))

    def predict_range(self, X: Any) -> Any:
        """A frame of each row's prediction, probabilities and `flags`, and what its blanks leave open.

        `p_low` and `p_high` are the 10% to 90% range that the risk could take once the blanks were
        measured, which is not a confidence interval. `next_test` is the column that would narrow it most.
        """
        return self._table(X, self._model.ranges)

    @property
    def threshold_(self) -> float | None:
        """Of two classes, the probability from which `positive_` is predicted."""
        return self.describe().to_dict().get("threshold")

    @property
    def positive_(self) -> Any:
        """Of two classes, the one that the threshold, explanations and ranges are about."""
        name = self.describe().to_dict().get("positive")
        return (
            None
            if name is None
            else self._file_classes[self._model.classes.index(name)]
        )

    def explain(self, X: Any) -> Any:
        """How much each column moved each row's log-odds of `class` against `versus`, as a frame.

        A row's contributions add up to `log_odds` less `baseline`. They describe the model, and not what
        a treatment would change. `flags` names each value that is missing, unseen, out of range or invalid.
        """
        return self._table(X, self._model.explain)

    def explain_overall(self, X: Any, curves: int | None = None) -> Report:
        """Rank the columns by how much they move these rows' risks, and give the first so many their risk `curves`."""
        return Report(
            _native.explain_overall(
                self._model, self._dataset(X), curves, self._machine()
            ),
            library_of(X),
        )

    def _labelled(
        self, X: Any, y: Any, groups: Any, roles: dict[str, Any], weights: Any
    ) -> _native.Dataset:
        if y is None and (y := self._model.label) not in (
            X if isinstance(X, Mapping) else getattr(X, "columns", ())
        ):
            raise ValueError("this needs labels; give `y=`")
        return _native.Dataset(
            rows_of(
                X,
                y,
                groups,
                _keywords.roles_of(roles, X),
                names=self._names() or [],
                weights=weights,
            ),
            model=self._model if self._is_timed else None,
        )

    def validate(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        site: Any = None,
        by: Any = None,
        compare: Any = None,
        positive: Any = None,
        **timing: Any,
    ) -> Report:
        """Measure the model, as it stands, on new patients, and show how their columns differ from training.

        Parameters
        ----------
        X, y, groups, sample_weight
            As for `fit`. Without `y`, the labels are the column of `X` that the model was trained to predict.
        site
            The column of `X` that names the hospital. Each is measured, and the measures are pooled.
        by
            Columns of `X`, within each of whose values to measure it too. Numbers are cut at their quartiles.
        compare
            Columns of `X` that hold existing scores, to set beside the model with a paired interval.
        positive
            The labels that count as the positive class, if they are not those of training.
        **timing
            For the time to an event: `time`, `censored`, `competing` and `horizon`, if they are not those of training.
        """
        X = usable(X)
        model, horizon = self._model, timing.pop("horizon", None)
        if horizon is not None:
            model = model.at_horizons(_keywords.written("horizon", horizon))
        roles = {"positive": positive, "site": site, **timing_of("validate", timing)}
        data = self._labelled(X, y, groups, roles, sample_weight)
        asked = _keywords.references(by, X), _keywords.references(compare, X)
        result = Report(
            _native.validate(model, data, asked, self._machine()), library_of(X)
        )
        warn(result.warnings)
        return result

    def update(
        self,
        X: Any = None,
        y: Any = None,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        recalibrate: bool = False,
        prevalence: float | None = None,
        threshold: float | str | None = None,
        sensitivity: float | None = None,
        integer: bool = False,
        card: Mapping[str, Any] | FilePath | None = None,
        positive: Any = None,
        **timing: Any,
    ) -> Self:
        """A new estimator for a new setting, whose `update_` says what changed. This one is left as it is.

        Parameters
        ----------
        X, y, groups, sample_weight, positive, **timing
            As for `validate`. They are not needed for a card or a fixed threshold. The horizons stay the model's.
        recalibrate
            Fit the log-odds' intercept and slope to the rows, or the intercept alone if events are few.
            For the time to an event, fit a new baseline hazard.
        prevalence
            Move the risks to a population with this share of positives. It takes no rows.
        threshold, sensitivity
            The new threshold, or `"kappa"` for the best on the rows, or the share of their positives to find.
        integer
            Predict in whole numbers. The change is measured on the rows, or else on synthetic ones.
        card
            A model card, as a file or a dict of name, version, intended_use, population, outcome and contact.
        """
        given = _keywords.settings_of(
            {
                "threshold": threshold,
                "sensitivity": sensitivity,
                "integer": integer or None,
            }
        )
        roles = {"positive": positive, **timing_of("update", timing)}
        data = (
            None
            if X is None
            else self._labelled(usable(X), y, groups, roles, sample_weight)
        )
        fields = (
            [(field, str(text)) for field, text in card.items()]
            if isinstance(card, Mapping)
            else card
        )
        model, report = _native.update(
            self._model, data, (recalibrate, prevalence), given, fields, self._machine()
        )
        updated = copy.copy(self)
        updated._fitted, updated.update_ = model, Report(report)
        warn(updated.update_.warnings)
        return updated

    def recalibrate(self, X: Any, y: Any = None, **keywords: Any) -> Self:
        """A new estimator whose probabilities fit these rows. It takes the keywords of `update`."""
        return self.update(X, y, recalibrate=True, **keywords)


class Linear(Predictor):
    def _signed(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """In scikit-learn's layout: for each of `classes_`, or of two, for the second against the first."""
        return (
            values[self._order]
            if len(self._order) > 2
            else -values
            if self._order[0]
            else values
        )

    @property
    def coef_(self) -> NDArray[np.float32]:
        """How far each column of `X` moves the log-odds, by which `RFE` and `SelectFromModel` can choose.

        It is the standard deviation of the column's part among the training rows, and is negative if the
        log-odds fall as the column rises. Where `X` is read as a matrix, it is the column's one weight.
        Of two classes, the log-odds are those of `classes_[1]`, as in scikit-learn, whichever is `positive_`.
        """
        return self._signed(self._by_column(np.array(self._model.effects, np.float32)))

    @property
    def input_coef_(self) -> NDArray[np.float32]:
        """The weight of each of `input_names_` in those log-odds."""
        return self._signed(self._parameter("coefficients"))

    @property
    def intercept_(self) -> NDArray[np.float32]:
        """The log-odds where every input is zero."""
        return self._signed(self._parameter("intercept"))
