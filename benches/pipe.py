"""Times `nrbm predict MODEL -` from a line to its answer, and a whole pipe beside its file.

pipe.py NRBM MODEL TABLE.csv
"""

import csv
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

LINES = 2000


def latencies(command: list[str], lines: list[str]) -> list[float]:
    """The milliseconds until each line's answer. The first, which includes starting, is left out."""
    pipe, times = subprocess.PIPE, []
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdin and child.stdout
        for line in lines:
            start = time.perf_counter()
            print(line, file=child.stdin, flush=True)
            child.stdout.readline()
            times.append(1e3 * (time.perf_counter() - start))
    return times[1:]


def seconds(command: list[str], given: bytes) -> float:
    start = time.perf_counter()
    subprocess.run(command, input=given, capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    nrbm, model, table = sys.argv[1:]
    whole = Path(table).read_bytes()
    lines = whole.decode().splitlines()[: LINES + 1]
    objects = [json.dumps(row) for row in csv.DictReader(lines)]
    for job in ("predict", "explain", "transform"):
        for form, own in (("CSV", lines), ("JSON", objects)):
            cuts = statistics.quantiles(latencies([nrbm, job, model, "-"], own), n=100)
            print(f"{job}, {form}: median {cuts[49]:.3f} ms, 99% {cuts[98]:.3f} ms")
        piped = min(seconds([nrbm, job, model, "-"], whole) for _ in range(3))
        read = min(seconds([nrbm, job, model, table], b"") for _ in range(3))
        print(f"{job}, all rows: {piped:.3f} s from a pipe, {read:.3f} s from the file")


if __name__ == "__main__":
    main()
