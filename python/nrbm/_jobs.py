"""Running a study: on the library's threads, or as independent jobs on joblib's back end if one was chosen.

A plan's jobs come in `rounds`. `run` does some of a round, given the outcomes of those before it, and `finish`
puts all the outcomes together. `run_whole` gives the same result in one call.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import joblib
from joblib.parallel import ThreadingBackend, get_active_backend

from ._progress import Bar
from ._threads import threads

# Each task reads the rows again, so there are only enough to keep the workers evenly busy.
TASKS_PER_WORKER = 4


def run(
    plan: Any, replan: Callable[[], Any], n_jobs: int | None, verbose: int | None
) -> Any:
    """A plan's result. `replan` makes the same plan, and can be sent to another process."""
    backend, configured = get_active_backend(prefer="threads")
    with Bar(verbose) as progress:
        if isinstance(backend, ThreadingBackend):
            return plan.run_whole((threads(n_jobs), progress))
        workers, rounds = n_jobs or configured or -1, plan.rounds()
        form = "generator" if backend.supports_return_generator else "list"
        outcomes: list[str] = []
        for start, stop in rounds:
            count = min(
                stop - start, TASKS_PER_WORKER * joblib.effective_n_jobs(workers)
            )
            spans = list(
                pairwise(
                    start + (stop - start) * at // max(count, 1)
                    for at in range(count + 1)
                )
            )
            tasks = [
                joblib.delayed(task)(replan, span, outcomes.copy()) for span in spans
            ]
            for outcome, (_, done) in zip(
                joblib.Parallel(workers, return_as=form)(tasks), spans, strict=True
            ):
                outcomes.append(outcome)
                if progress:
                    progress("jobs", done, rounds[-1][1])
        return plan.finish(outcomes, (threads(None), None))


def task(replan: Callable[[], Any], jobs: tuple[int, int], earlier: list[str]) -> str:
    return replan().run(jobs, earlier, (1, None))
