"""What `n_jobs` asks for."""

import os
from collections.abc import Callable
from numbers import Integral
from typing import TypeAlias

# The threads, and what to call with a job's progress.
Machine: TypeAlias = tuple[int | None, Callable[[str, int, int], None] | None]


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
