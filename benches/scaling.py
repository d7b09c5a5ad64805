#!/usr/bin/env python3
"""Measure how time and peak memory grow with ten times the rows, and ten times the columns.

Prints Markdown tables for each reader and learner, on synthetic data. With a data folder, it also
trains and predicts on ten times MNIST within 64 MB. Needs numpy and openpyxl, and 2 GB of disk.
"""

import argparse
import gzip
import io
import struct
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
from numpy.typing import NDArray
from program import ROOT, measure

ROWS, COLUMNS = 10_000, 100
Bytes = NDArray[np.uint8]


def synthetic(rows: int, columns: int) -> tuple[Bytes, Bytes]:
    """A fifth of the values are not zero, and the label follows the first twenty columns."""
    random = np.random.default_rng(0)
    values = random.integers(0, 256, (rows, columns), dtype=np.uint8)
    values[random.random(values.shape) > 0.2] = 0
    score = values[:, :20].sum(axis=1) + random.normal(0, 150, rows)
    return values, (score > np.median(score)).astype(np.uint8)


def names(values: Bytes) -> list[str]:
    return [f"x{column}" for column in range(values.shape[1])]


def as_lines(values: Bytes) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in values.tolist())


def write_csv(path: Path, values: Bytes) -> None:
    path.write_text(",".join(names(values)) + "\n" + as_lines(values))


def write_arff(path: Path, values: Bytes) -> None:
    header = "".join(f"@attribute {name} numeric\n" for name in names(values))
    path.write_text(f"@relation r\n{header}@data\n{as_lines(values)}")


def write_xlsx(path: Path, values: Bytes) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [names(values), *values.tolist()]:
        sheet.append(row)
    book.save(path)


def write_idx(path: Path, values: Bytes) -> None:
    header = struct.pack(f">4B{values.ndim}I", 0, 0, 8, values.ndim, *values.shape)
    path.write_bytes(header + values.tobytes())


def write_npy(path: Path, values: Bytes) -> None:
    np.save(path, values.astype(np.float32) / 255)


def write_svmlight(path: Path, values: Bytes) -> None:
    def line(row: list[int]) -> str:
        return "0" + "".join(f" {at}:{x}" for at, x in enumerate(row, 1) if x) + "\n"

    path.write_text("".join(map(line, values.tolist())))


def write_tar(path: Path, ending: str, files: list[bytes]) -> None:
    with tarfile.open(path, "w") as archive:
        for number, content in enumerate(files):
            member = tarfile.TarInfo(f"{number % 2}/{number}.{ending}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def write_images(path: Path, values: Bytes) -> None:
    header = f"P5\n10 {values.shape[1] // 10}\n255\n".encode()
    write_tar(path, "pgm", [header + row.tobytes() for row in values])


def write_texts(path: Path, values: Bytes) -> None:
    texts = [" ".join(f"word{x}" for x in row if x) for row in values.tolist()]
    write_tar(path, "txt", [text.encode() for text in texts])


# Each writer, and the share of ROWS that it starts from.
READERS: dict[str, tuple[Callable[[Path, Bytes], None], float]] = {
    "table.csv": (write_csv, 1),
    "table.arff": (write_arff, 1),
    "table.xlsx": (write_xlsx, 0.1),
    "matrix.idx": (write_idx, 1),
    "matrix.npy": (write_npy, 1),
    "matrix.svm": (write_svmlight, 1),
    "images.tar": (write_images, 1),
    "texts.tar": (write_texts, 1),
}
LEARNERS = {
    "nrbm": "--epochs 5",
    "classrbm": "--epochs 5",
    "nmf": "--epochs 20",
    "lasso": "",
    "nrbm+lasso": "--epochs 5",
}


def shapes(rows: int) -> list[tuple[int, int]]:
    return [(rows, COLUMNS), (10 * rows, COLUMNS), (rows, 10 * COLUMNS)]


def report(name: str, runs: list[tuple[float, float]]) -> None:
    (seconds, peak), *larger = runs
    growth = " | ".join(f"{s / seconds:.1f}, {p / peak:.1f}" for s, p in larger)
    print(f"| {name} | {seconds:.2f} s, {peak:.0f} MB | {growth} |", flush=True)


def growth(folder: Path) -> None:
    print("| Job | Time and memory | Growth with 10 x rows | With 10 x columns |")
    print("| --- | --- | --- | --- |")
    for name, (write, share) in READERS.items():
        runs = []
        for shape in shapes(int(share * ROWS)):
            write(folder / name, synthetic(*shape)[0])
            runs.append(min(measure("inspect", folder / name) for _ in range(2)))
        report(f"Read `{name}`", runs)
    data, labels = folder / "matrix.idx", folder / "labels.idx"
    for kind, flags in LEARNERS.items():
        runs = []
        for shape in shapes(ROWS):
            for path, array in zip((data, labels), synthetic(*shape)):
                write_idx(path, array)
            train = ("train", data, "--labels", labels, "--model", kind, "--threads", 1)
            runs.append(measure(*train, *flags.split(), "-o", folder / "model.nrbm"))
        report(f"Train `{kind}`", runs)


def ten_times_mnist(data: Path, folder: Path) -> None:
    images, labels = folder / "images.idx", folder / "labels.idx"
    for path, name, start, shape in (
        (images, "images-idx3", 16, (-1, 28, 28)),
        (labels, "labels-idx1", 8, (-1,)),
    ):
        packed = (data / "mnist" / f"train-{name}-ubyte.gz").read_bytes()
        values = np.frombuffer(gzip.decompress(packed)[start:] * 10, np.uint8)
        write_idx(path, values.reshape(shape))
    parts, classifier = folder / "parts.nrbm", folder / "classifier.nrbm"
    one_epoch = ("train", images, "--hidden", 500, "--epochs", 1)
    jobs: dict[str, tuple[object, ...]] = {
        "Train an NRBM, one epoch": (*one_epoch, "-o", parts),
        "Transform": ("transform", parts, images, "--to", "npy"),
        "Train a ClassRBM, one epoch of each candidate": (
            *one_epoch,
            *("--labels", labels, "-o", classifier),
        ),
        "Predict": ("predict", classifier, images),
    }
    print("\n| Ten times MNIST, 500 units, `--memory 64M` | Seconds | Peak MB |")
    print("| --- | --- | --- |")
    for name, words in jobs.items():
        seconds, peak = measure(*words, "--memory", "64M")
        print(f"| {name} | {seconds:.1f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of data sets")
    data = parser.parse_args().data
    subprocess.run(["cargo", "build", "--release", "-q"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder))
        if data:
            ten_times_mnist(data, Path(folder))


if __name__ == "__main__":
    main()
