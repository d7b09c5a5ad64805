"""The library's warnings, as Python's."""

import sys
import warnings
from collections.abc import Iterable


class NRBMWarning(UserWarning):
    """Something about the data or a fit that should be known before the result is trusted."""

    __module__ = "nrbm"


def warn(messages: Iterable[str]) -> None:
    """Issue each warning at the user's own line."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[
            0
        ] in ("nrbm", "sklearn"):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, NRBMWarning, stacklevel=level)
