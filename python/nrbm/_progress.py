"""The progress bar."""

import sys
import time
from collections.abc import Callable

QUIET_SECONDS = 2.0
BAR_WIDTH = 30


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
