"""Running a study's independent jobs: on the library's threads, or on joblib's back end if one was chosen."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import joblib
from joblib.parallel import ThreadingBackend, get_active_backend

from ._manners import Bar, threads

# Each task encodes the rows again, so there are only enough to keep the workers evenly busy.
TASKS_PER_WORKER = 4


def run(
    plan: Any, replan: Callable[[], Any], n_jobs: int | None, verbose: int | None
) -> list[str]:
    """The outcomes of all a plan's jobs. `replan` makes the same plan, and can be sent to another process."""
    count = plan.count()
    backend, configured = get_active_backend(prefer="threads")
    with Bar(verbose) as progress:
        if isinstance(backend, ThreadingBackend):
            return [plan.run(0, count, (threads(n_jobs), progress))]
        workers = n_jobs or configured or -1
        tasks = min(count, TASKS_PER_WORKER * joblib.effective_n_jobs(workers))
        spans = list(pairwise(count * task // tasks for task in range(tasks + 1)))
        parallel = joblib.Parallel(
            workers,
            return_as="generator" if backend.supports_return_generator else "list",
        )
        outcomes = []
        for outcome, (_, done) in zip(
            parallel(joblib.delayed(task)(replan, *span) for span in spans),
            spans,
            strict=True,
        ):
            outcomes.append(outcome)
            if progress:
                progress("jobs", done, count)
        return outcomes


def task(replan: Callable[[], Any], start: int, stop: int) -> str:
    return replan().run(start, stop, (1, None))
