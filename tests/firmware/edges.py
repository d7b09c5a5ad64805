"""Writes a synthetic ARFF file to train on, and one of values on and beside its cut points.

edges.py TRAIN.arff EDGES.arff
"""

import struct
import sys
from pathlib import Path

HEADER = "@relation edges\n@attribute dose numeric\n@attribute y {a,b}\n@data\n"


def beside(value: float, steps: int) -> float:
    """The single-precision number that is `steps` away from the nearest one."""
    (bits,) = struct.unpack("<i", struct.pack("<f", value))
    return float(struct.unpack("<f", struct.pack("<i", bits + steps))[0])


def main() -> None:
    # The class changes with each quarter of the doses, as the bins do.
    rows = [f"{step / 10},{'ab'[(step - 1) // 5 % 2]}\n" for step in range(1, 21)]
    Path(sys.argv[1]).write_text(HEADER + "".join(rows * 5))
    doses = [beside(step / 20, ulps) for step in range(2, 41) for ulps in (-1, 0, 1)]
    Path(sys.argv[2]).write_text(HEADER + "".join(f"{dose!r},a\n" for dose in doses))


if __name__ == "__main__":
    main()
