"""Counts the library's instructions on a Cortex-M4F, and fails past any limit that is given.

    library_cost.py FOLDER LIBRARY.a [FIGURE=LIMIT...]

FOLDER holds model.h and table.h.
"""

import sys
from pathlib import Path

from plain_cost import HERE, counts, hold

if __name__ == "__main__":
    folder, library = map(Path, sys.argv[1:3])
    hold(counts(folder, HERE / "library_cost.c", library), sys.argv[3:])
