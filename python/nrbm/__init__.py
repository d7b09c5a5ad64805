"""Interpretable Boltzmann machines for the CPU, as scikit-learn estimators.

A model fitted here is the one that the `nrbm` command fits, and the file that C and firmware read.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from ._classifiers import (
        ClassRBM,
        Lasso,
        Net,
        NMFLasso,
        NRBMLasso,
        NRBMNet,
        RBMLasso,
    )
    from ._events import features
    from ._files import load
    from ._results import Evaluation, Parts, Report, Stability
    from ._studies import evaluate, inspect, stability
    from ._survival import (
        SurvivalLasso,
        SurvivalNet,
        SurvivalNMFLasso,
        SurvivalNRBMLasso,
        SurvivalNRBMNet,
        SurvivalRBM,
        SurvivalRBMLasso,
    )
    from ._transformers import NMF, NRBM, RBM
    from ._warnings import NRBMWarning

__all__ = [
    "NMF",
    "NRBM",
    "RBM",
    "ClassRBM",
    "Evaluation",
    "Lasso",
    "NMFLasso",
    "NRBMLasso",
    "NRBMNet",
    "NRBMWarning",
    "Net",
    "Parts",
    "RBMLasso",
    "Report",
    "Stability",
    "SurvivalLasso",
    "SurvivalNMFLasso",
    "SurvivalNRBMLasso",
    "SurvivalNRBMNet",
    "SurvivalNet",
    "SurvivalRBM",
    "SurvivalRBMLasso",
    "__version__",
    "evaluate",
    "features",
    "inspect",
    "load",
    "stability",
]

_MODULES = [
    "_warnings",
    "_results",
    "_classifiers",
    "_survival",
    "_transformers",
    "_files",
    "_studies",
    "_events",
]


def _find(name: str) -> Any:
    """Import on first use, so that the `nrbm` command does not wait for scikit-learn."""
    for module in _MODULES if name in __all__ else []:
        if (
            found := getattr(
                importlib.import_module(f".{module}", __name__), name, None
            )
        ) is not None:
            globals()[name] = found
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:
    __getattr__ = _find
