"""The inputs of the survey: real sets, or synthetic ones of any size that nothing was tuned to."""

import gzip
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file


@dataclass
class Inputs:
    """A table's first column is its label, `y`. The second of the long one is its patient."""

    long: pd.DataFrame
    short: pd.DataFrame
    pictures: NDArray[np.uint8]
    digits: NDArray[Any]
    counts: Any

    def few_pictures(self) -> tuple[NDArray[np.uint8], NDArray[Any]]:
        count = max(len(self.pictures) // 6, 200)
        return self.pictures[:count], self.digits[:count]

    def save(self) -> None:
        """Into the working folder."""
        self.long.to_csv("long.csv", index=False)
        self.short.to_csv("short.csv", index=False)
        for name, (pictures, digits) in [
            ("many", (self.pictures, self.digits)),
            ("few", self.few_pictures()),
        ]:
            np.save(f"{name}.npy", pictures.reshape(-1, 28, 28))
            np.save(f"{name}-labels.npy", digits)
        dump_svmlight_file(
            self.counts, np.zeros(self.counts.shape[0]), "counts.svm", zero_based=False
        )


def real(data: Path) -> Inputs:
    """The diabetes export, Pima, MNIST and TDT2."""
    with zipfile.ZipFile(data / "emr/dataset_diabetes.zip") as archive:
        member = archive.open("dataset_diabetes/diabetic_data.csv")
        long = pd.read_csv(
            member, na_values="?", keep_default_na=False, low_memory=False
        )
    long.insert(0, "patient", long.pop("patient_nbr"))
    long.insert(0, "y", (long.pop("readmitted") != "NO") * 1)
    short = pd.read_csv(data / "medical/pima.csv")
    short.insert(0, "y", pd.factorize(short.pop("class"), sort=True)[0])

    def idx(name: str, header: int) -> NDArray[np.uint8]:
        return np.frombuffer(
            gzip.decompress((data / "mnist" / name).read_bytes()),
            np.uint8,
            offset=header,
        )

    return Inputs(
        long.drop(columns="encounter_id"),
        short,
        idx("train-images-idx3-ubyte.gz", 16).reshape(-1, 784),
        idx("train-labels-idx1-ubyte.gz", 8),
        load_svmlight_file(str(data / "text/tdt2_top30.svm.gz"), dtype=np.float32)[0],
    )


def table(
    random: np.random.Generator, rows: int, numbers: int, categories: int
) -> pd.DataFrame:
    causes = random.normal(size=(rows, 4))
    mixed = causes @ random.normal(size=(4, numbers + categories)) / 2 + random.normal(
        size=(rows, numbers + categories)
    )
    frame = pd.DataFrame(np.exp(mixed[:, :numbers] / 2).round(2)).add_prefix("lab")
    frame["lab0"] = frame["lab0"].where(random.random(rows) > 0.2)
    for at in range(categories):
        levels = np.clip((mixed[:, numbers + at] + 2) * (1 + at), 0, None).astype(int)
        frame[f"kind{at}"] = np.char.add("k", levels.astype(str))
    odds = np.exp(causes[:, 0] + 0.6 * causes[:, 1] * causes[:, 2] - 1)
    frame.insert(0, "y", (random.random(rows) < odds / (1 + odds)) * 1)
    return frame


def synthetic(scale: float) -> Inputs:
    """As many rows as the real sets have, times `scale`."""
    random = np.random.default_rng(0)
    rows = int(100_000 * scale)
    long = table(random, rows, 15, 15)
    long.insert(1, "patient", random.integers(rows * 3 // 4, size=rows))

    # Each class has its own odds of each of 40 blobs.
    across, down = np.divmod(np.arange(784), 28)
    centres = random.uniform(3, 25, size=(40, 2, 1))
    blobs = np.exp(
        -((across - centres[:, 0]) ** 2 + (down - centres[:, 1]) ** 2) / 6
    ).astype(np.float32)
    digits = random.integers(10, size=int(60_000 * scale))
    shown = random.random((len(digits), 40)) < random.beta(1, 4, size=(10, 40))[digits]
    pictures = (255 * np.minimum(shown.astype(np.float32) @ blobs, 1)).astype(np.uint8)

    documents, length, words = max(int(9400 * scale), 200), 150, 20_000
    topics = random.integers(30, size=(documents, 2))[
        :, random.integers(2, size=length)
    ]
    used = (random.zipf(1.3, size=topics.shape) + topics * (words // 30)) % words
    places = np.arange(documents).repeat(length), used.ravel()
    counts = sparse.csr_matrix(
        (np.ones(used.size, np.float32), places), shape=(documents, words)
    )
    return Inputs(
        long, table(random, max(int(770 * scale), 100), 8, 0), pictures, digits, counts
    )
