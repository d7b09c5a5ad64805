"""Estimators from model files."""

from typing import Any

from . import _classifiers, _native, _survival, _transformers  # noqa: F401 (they fill KINDS)
from ._estimator import KINDS
from ._results import FilePath


def load(source: FilePath | bytes) -> Any:
    """Read a model file, or its bytes, from Python, the command line or C, and run its self-test.

    The result is a fitted estimator of the model's kind. Its keywords are the defaults, and `settings_`
    has those that it was trained with.
    """
    return estimator_of(
        _native.Model(source)
        if isinstance(source, bytes)
        else _native.Model.load(source)
    )


def estimator_of(model: _native.Model) -> Any:
    is_timed = model.times is not None
    # The averaged model of `univariate` is linear, and has no class of its own.
    estimator = KINDS.get((model.kind, is_timed), KINDS["lasso", is_timed])()
    estimator._adopt_file(model)
    return estimator
