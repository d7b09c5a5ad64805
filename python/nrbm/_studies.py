"""Questions about data and recipes."""

import json
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _jobs, _keywords, _native
from ._columns import library_of, text
from ._estimator import Estimator
from ._files import estimator_of
from ._frames import usable
from ._predictor import classes_of
from ._results import Evaluation, Report, Stability, columns_of, frame
from ._rows import Rows, labels_of, rows_of, weight_column
from ._warnings import warn


@dataclass
class Study:
    """All that a plan is made from, in a form that can be sent to another process."""

    make: Callable[..., Any]
    arguments: tuple[Any, ...]
    rows: Rows
    test: Rows | None
    split_date: str | None
    date_order: str | None

    def datasets(self) -> tuple[_native.Dataset, _native.Dataset | None]:
        data = _native.Dataset(self.rows)
        return data, None if self.test is None else _native.Dataset(self.test, data)

    def plan(
        self, datasets: tuple[_native.Dataset, _native.Dataset | None] | None = None
    ) -> Any:
        return self.make(
            (*(datasets or self.datasets()), self.split_date, self.date_order),
            *self.arguments,
        )


def models_and_keywords(
    job: str, model: Any, keywords: Mapping[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """An estimator stands for its kind and its keywords."""
    _keywords.check(job, keywords)
    if isinstance(model, Estimator):
        return [model._kind], {**model.get_params(), **keywords}
    names = [] if model is None else _keywords.listed(model)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(
            "`model=` takes one of this package's estimators, or names such as ['classrbm', 'lasso']"
        )
    return [name for listed in names for name in listed.split(",")], dict(keywords)


def cohort(
    X: Any,
    y: Any,
    groups: Any,
    weights: Any,
    keywords: Mapping[str, Any],
    test: Any,
    split_date: Any,
    date_order: str | None,
) -> tuple[Rows, Rows | None, str | None, str | None]:
    roles = _keywords.roles_of(keywords, X)
    tested = None
    if test is not None:
        if not isinstance(test, tuple) and not isinstance(y, str):
            raise TypeError(
                "`test=` takes a pair (X, y), or a frame if y is the name of a column"
            )
        test_X, test_y, test_groups = (
            (*test, None)[:3] if isinstance(test, tuple) else (test, y, None)
        )
        kept: dict[str, Any] = {
            name: roles[name]
            for name in (
                "positive",
                "time",
                "censored",
                "competing",
                "group",
                "row_weights",
                "site",
                "text",
                "missing",
                "table",
            )
            if name in roles
        }
        named = weight_column(X, weights)
        if weights is not None and not named:
            raise ValueError(
                "with `test=`, `sample_weight=` must name a column that both tables have"
            )
        tested = rows_of(
            usable(test_X),
            test_y,
            groups if isinstance(groups, str) else test_groups,
            kept,
            "test",
            weights=named,
        )
    return (
        rows_of(X, y, groups, roles, weights=weights),
        tested,
        None if split_date is None else text(split_date),
        date_order,
    )


def evaluate(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    sample_weight: Any = None,
    model: Estimator | str | Sequence[str] | None = None,
    lasso: bool = True,
    folds: int | None = None,
    repeats: int | None = None,
    by: Any = None,
    compare: Any = None,
    test: Any = None,
    split_date: Any = None,
    date_order: str | None = None,
    n_jobs: int | None = None,
    verbose: int | None = None,
    **keywords: Any,
) -> Evaluation:
    """Estimate how well classifiers will do on new patients, as `nrbm evaluate` does.

    The encoder, settings, calibration and threshold are all fitted afresh inside each fold. Within
    `joblib.parallel_config(backend=...)` the folds run on that back end, such as Dask, with the same result.

    Parameters
    ----------
    X, y, groups, sample_weight
        As for `ClassRBM.fit`, or `SurvivalRBM.fit`. A patient is never split between training and test.
    model
        The kinds to compare on the same folds, such as `["classrbm", "nrbm+lasso"]`, or an estimator.
        The default is the classification RBM.
    lasso
        Whether to add the linear models as yardsticks.
    folds, repeats
        Stratified folds, 5 by default, repeated 4 times up to 5,000 rows.
    by, compare
        As for `ClassRBM.validate`. A compared column is left out of the models, unless it is in `numeric=`.
    test
        Train on all of `X`, and test on this `(X, y)`, or on this frame if `y` names a column.
    split_date, date_order
        Train before this date in the column `date=`, and test from it on. The order is dmy, mdy or ymd.
    n_jobs, verbose, **keywords
        As for `ClassRBM`. With `site=`, one hospital is held out at a time.
    """
    models, keywords = models_and_keywords("evaluate", model, keywords)
    X = usable(X)
    asked = _keywords.references(by, X), _keywords.references(compare, X)
    arguments = models, _keywords.settings_of(keywords), lasso, folds, repeats, asked
    keywords["compare"] = compare
    study = Study(
        _native.EvaluationPlan,
        arguments,
        *cohort(X, y, groups, sample_weight, keywords, test, split_date, date_order),
    )
    datasets = study.datasets()
    plan = study.plan(datasets)
    report, fitted = _jobs.run(plan, study.plan, n_jobs, verbose)
    result = Evaluation(report, library_of(X))
    classes = classes_of(
        [one.name for one in result.cohort.classes], labels_of(X, y), datasets[0]
    )
    table = dict(report.tables)["predictions"]
    result.predictions = frame(columns_of(table, classes), library_of(X))
    result.estimator = fitted and fitted_estimator(fitted, classes)
    warn(result.warnings)
    return result


def fitted_estimator(model: _native.Model, classes: Any) -> Any:
    estimator = estimator_of(model)
    estimator._set_classes(classes)
    return estimator


def stability(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    sample_weight: Any = None,
    model: Estimator | str | Sequence[str] | None = None,
    bootstraps: int | None = None,
    interval_bootstraps: int | None = None,
    shuffles: int | None = None,
    top: int | Sequence[int] | None = None,
    weights: str | None = None,
    test: Any = None,
    split_date: Any = None,
    date_order: str | None = None,
    n_jobs: int | None = None,
    verbose: int | None = None,
    **keywords: Any,
) -> Stability:
    """Find risk factors that survive resampling, and test them against shuffled labels, as `nrbm stability` does.

    Within `joblib.parallel_config(backend=...)` the jobs run on that back end, such as Dask, with the same result.

    Parameters
    ----------
    model
        The pipelines to compare, such as `["nrbm+net", "lasso"]`, or an estimator. The default is all of them.
    bootstraps, interval_bootstraps
        Times to draw the patients again and retrain, and as many in all for the intervals of a net's odds ratios.
    shuffles
        Times to shuffle the labels for the control; at least 19.
    top
        Subset sizes to measure. The first is the length of the list.
    weights
        How the inputs of learned features are weighed: paper or slope.
    X, y, groups, sample_weight, test, split_date, date_order, n_jobs, verbose, **keywords
        As for `evaluate`. With no rows to test on, each is predicted by the bootstraps that left it out.
    """
    models, keywords = models_and_keywords("stability", model, keywords)
    X = usable(X)
    counts = {
        "bootstraps": bootstraps,
        "interval_bootstraps": interval_bootstraps,
        "shuffles": shuffles,
    }
    asked = {
        **counts,
        "top": [] if top is None else _keywords.listed(top),
        "weights": weights,
    }
    arguments = (
        models,
        _keywords.settings_of(keywords),
        json.dumps(asked, default=operator.index),
    )
    study = Study(
        _native.StabilityPlan,
        arguments,
        *cohort(X, y, groups, sample_weight, keywords, test, split_date, date_order),
    )
    datasets = study.datasets()
    report, averaged = _jobs.run(study.plan(datasets), study.plan, n_jobs, verbose)
    result = Stability(report, library_of(X))
    classes = classes_of(
        [one.name for one in result.cohort.classes], labels_of(X, y), datasets[0]
    )
    result.estimators = {
        one.name: fitted_estimator(fitted, classes)
        for one, fitted in zip(result.models, averaged)
    }
    warn(result.warnings)
    return result


def inspect(X: Any, y: Any = None, *, groups: Any = None, **keywords: Any) -> Report:
    """Show how each column would be read, and why, as `nrbm inspect` does. It takes an estimator's keywords."""
    _keywords.check("inspect", keywords)
    X = usable(X)
    return Report(
        _native.Dataset(
            rows_of(X, y, groups, _keywords.roles_of(keywords, X))
        ).describe(),
        library_of(X),
    )
