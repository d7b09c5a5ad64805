"""The release build of nrbm, and what a run of it costs."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NRBM = ROOT / "target" / "release" / "nrbm"

# A small parent, because a child's peak counts the memory that it was forked with.
PROBE = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([time.perf_counter() - began, peak * 1024 / 1e6]))
"""


def measure(*words: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    command = [sys.executable, "-S", "-c", PROBE, str(NRBM), *map(str, words)]
    seconds, peak = json.loads(subprocess.check_output(command))
    return seconds, peak
