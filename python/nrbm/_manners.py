"""Warnings, progress bars and threads."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import TypeAlias

Machine: TypeAlias = tuple[int | None, Callable[[str, int, int], None] | None]

QUIET_SECONDS = 2.0
BAR_WIDTH = 30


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


def threads(n_jobs: int | None) -> int | None:
    """The threads that `n_jobs` asks for, or None for all that are allowed."""
    if n_jobs is None:
        # joblib sets this in its workers, so that they share the cores.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return (
            int(limit)
            if limit.isdecimal() and 0 < int(limit) < (os.cpu_count() or 1)
            else None
        )
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(
            f"`n_jobs=` is {n_jobs!r}, but must be None or a whole number other than 0"
        )
    if n_jobs > 0:
        return int(n_jobs)
    import joblib

    return max(1, joblib.cpu_count() + 1 + int(n_jobs))


class Bar:
    """A progress bar on standard error. Unless asked for, it shows only to a person, and only if a job is long."""

    def __init__(self, verbose: int | None) -> None:
        is_watched = "ipykernel" in sys.modules or (
            sys.stderr is not None and sys.stderr.isatty()
        )
        self.is_wanted = is_watched if verbose is None else bool(verbose)
        self.stays = bool(verbose)
        self.start = time.monotonic()
        self.width = 0

    def __enter__(self) -> "Callable[[str, int, int], None] | None":
        return self.draw if self.is_wanted else None

    def draw(self, unit: str, done: int, total: int) -> None:
        elapsed = time.monotonic() - self.start
        if self.stays or elapsed > QUIET_SECONDS:
            filled = "#" * (BAR_WIDTH * done // max(total, 1))
            left = (
                f", {elapsed * (total - done) / done:.0f} s left"
                if 0 < done < total
                else ""
            )
            line = f"[{filled:{BAR_WIDTH}}] {done}/{total} {unit}{left}"
            self.width = max(self.width, len(line))
            print(f"\r{line:{self.width}}", end="", file=sys.stderr, flush=True)

    def __exit__(self, *_: object) -> None:
        if self.width:
            print(
                end="\n" if self.stays else f"\r{'':{self.width}}\r",
                file=sys.stderr,
                flush=True,
            )
