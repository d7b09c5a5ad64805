"""What `n_jobs` asks for."""

import os
from collections.abc import Callable
from numbers import Integral
from typing import TypeAlias

import joblib
from joblib.parallel import get_active_backend

# The threads, and what to call with a job's progress.
Machine: TypeAlias = tuple[int | None, Callable[[str, int, int], None] | None]


def threads(n_jobs: int | None) -> int | None:
    """The threads that `n_jobs` asks for, or None for all that are allowed."""
    if n_jobs is not None:
        return counted(n_jobs)
    # With a hint of threads, joblib would say 1 whether or not that was asked for.
    _, configured = get_active_backend(prefer=None, require=None)
    limits = [] if configured is None else [counted(configured)]
    # joblib sets this in its workers, so that they share the cores.
    shared = os.environ.get("OMP_NUM_THREADS", "")
    if shared.isdecimal() and int(shared) > 0:
        limits.append(int(shared))
    return min(limits) if limits and min(limits) < (os.cpu_count() or 1) else None


def counted(n_jobs: int) -> int:
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(
            f"`n_jobs=` is {n_jobs!r}, but must be None or a whole number other than 0"
        )
    return int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))
