"""The models that predict the time to an event, with the methods that scikit-survival expects."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._estimator import WithUnits
from ._frames import usable
from ._predictor import Linear, Predictor, typed
from ._rows import is_structured
from ._warnings import warn

# A curve is worked out at this many evenly spaced times, and at each bend of the baseline.
CURVE_TIMES = 200


@dataclass
class Curve:
    """One row's values `y` at the times `x`. Called with other times, it draws a line between its neighbours."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, times: ArrayLike) -> Any:
        # The model holds times in single precision, so its last may be a little before the user's.
        rounded = np.asarray(times, np.float32)
        if not np.all((rounded >= 0) & (rounded <= self.x[-1])):
            raise ValueError(
                f"the times must be within the model's follow-up, from 0 to {self.x[-1]:g}"
            )
        return np.interp(rounded, self.x, self.y)


class TimeToEvent(Predictor):
    _is_timed = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> Self:
        """Fit the encoder, the model, its baseline hazard and its threshold.

        Parameters
        ----------
        X, sample_weight, groups
            As for `ClassRBM.fit`.
        y
            A structured array of each row's status and then its time, as scikit-survival's `Surv` makes.
            Or, with `time=`, the statuses alone or the name of their column in `X`.
        """
        if y is None or not (is_structured(y) or vars(self)["time"] is not None):
            raise ValueError(
                f"{type(self).__name__} needs times; give y as a structured array of status and time, or name their column with `time=`"
            )
        self._learn(usable(X), y, groups, weights=sample_weight)
        self._set_classes(typed(self._model.classes))
        return self

    @property
    def horizons_(self) -> NDArray[np.float64]:
        """The times that it was fitted to predict for. `predict` and the threshold are about the first."""
        return np.array(self._times()[0])

    @property
    def unique_times_(self) -> NDArray[np.float64]:
        """The times at which curves are given. No patient's own is kept, so they are a grid."""
        horizons, bends = self._times()
        grid = np.linspace(0, bends[-1], CURVE_TIMES + 1, dtype=np.float32)
        return np.unique(np.concatenate([grid, horizons, bends]))

    def _times(self) -> tuple[list[float], list[float]]:
        horizons, bends = self._model.times or ([], [])
        return horizons, bends

    def predict_risk(self, X: Any, times: ArrayLike | None = None) -> NDArray[Any]:
        """Each row's risk of the event by each of `times`, or of `horizons_`, with the bits that the command line gives.

        Where an event competes, it is the cumulative incidence.
        """
        asked = np.ravel(self.horizons_ if times is None else times).astype(float)
        values, messages = self._model.risks(
            self._dataset(X), asked.tolist(), self._machine()
        )
        warn(messages)
        return np.frombuffer(values, np.float32).reshape(-1, len(asked))

    def predict(self, X: Any) -> NDArray[np.float32]:
        """Each row's risk by the first horizon. As with any risk score, a higher one means an earlier event."""
        return self.predict_risk(X, self.horizons_[:1])[:, 0]

    def predict_survival_function(
        self, X: Any, return_array: bool = False
    ) -> NDArray[Any]:
        """Each row's chance of not having had the event, as a function of time or as its values at `unique_times_`."""
        return self._curves(1 - self._risks_on_grid(X), return_array)

    def predict_cumulative_hazard_function(
        self, X: Any, return_array: bool = False
    ) -> NDArray[Any]:
        """Minus the logarithm of the survival function, in the same forms."""
        return self._curves(-np.log1p(-self._risks_on_grid(X)), return_array)

    def _risks_on_grid(self, X: Any) -> NDArray[np.float64]:
        return self.predict_risk(X, self.unique_times_).astype(np.float64)

    def _curves(self, values: NDArray[np.float64], as_array: bool) -> NDArray[Any]:
        times = self.unique_times_
        return values if as_array else np.array([Curve(times, row) for row in values])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Harrell's concordance of `predict`."""
        data = self._labelled(usable(X), y, None, {}, sample_weight)
        found = self._model.concordance(data, self._machine())
        if found is None:
            raise ValueError("no two rows can be compared, since too few have an event")
        return found


class SurvivalRBM(WithUnits, TimeToEvent, kind="classrbm"):
    """The classification RBM as a log hazard: the risk of an event by any time, from censored follow-ups.

    Whatever is None is chosen as `nrbm train --label --time` chooses it.
    """


class SurvivalLasso(Linear, TimeToEvent, kind="lasso"):
    """Cox's model with an L1 penalty, on the encoded columns."""


class SurvivalNet(Linear, TimeToEvent, kind="net"):
    """Cox's model with an elastic net's penalty, and one input for each number."""


class SurvivalNRBMNet(Linear, TimeToEvent, kind="nrbm+net"):
    """`NRBMNet` as a log hazard."""


class SurvivalNRBMLasso(WithUnits, TimeToEvent, kind="nrbm+lasso"):
    """`NRBMLasso` as a log hazard."""


class SurvivalRBMLasso(WithUnits, TimeToEvent, kind="rbm+lasso"):
    """`RBMLasso` as a log hazard."""


class SurvivalNMFLasso(WithUnits, TimeToEvent, kind="nmf+lasso"):
    """`NMFLasso` as a log hazard."""
