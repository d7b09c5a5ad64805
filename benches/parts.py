"""The NRBM's defaults beside scikit-learn's NMF: planted parts, topics, kinds of cell, dimension and pictures.

    parts.py DATA_FOLDER [--nrbm BINARY] [--stages planted,topics,...]

Both run on one thread. It needs NumPy and scikit-learn.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import planted
from planted import Floats
from program import NRBM
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import (
    CountVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

SEEDS = range(10, 13)
TOP_WORDS = 10


class Bench:
    def __init__(self, program: Path, data: Path, folder: Path) -> None:
        self.program, self.data, self.folder = program, data, folder

    def run(self, *words: object) -> Any:
        command = [str(word) for word in (self.program, *words)]
        done = subprocess.run(
            command, cwd=self.folder, check=True, capture_output=True, text=True
        )
        return json.loads(done.stdout) if "--json" in words else None

    def saved(self, x: Floats) -> str:
        np.save(self.folder / "x.npy", x)
        return "x.npy"

    def train(self, *words: object) -> float:
        """The seconds of the whole command."""
        began = time.perf_counter()
        self.run("train", *words, "--threads", 1, "-o", "m.nrbm")
        return time.perf_counter() - began

    def weights(self) -> Floats:
        self.run("export", "m.nrbm", "--format", "npz", "-o", "m.npz")
        return np.load(self.folder / "m.npz")["weights"].T

    def features(self, *words: object) -> Floats:
        self.run("transform", "m.nrbm", *words, "-o", "f.npy")
        return np.load(self.folder / "f.npy")


def nmf(count: int, seed: int = 0) -> Any:
    return NMF(count, init="nndsvda", random_state=seed)


def accuracy(features: Floats, labels: Any) -> float:
    model = LogisticRegression(C=10, max_iter=500)
    return float(cross_val_score(model, features, labels, cv=5).mean())


def planted_parts(bench: Bench) -> None:
    sets: dict[str, Callable[[int], planted.Planted]] = {
        "bars": planted.bars,
        "noisy bars": lambda seed: planted.bars(seed, noise=0.05),
        "large noisy bars": lambda seed: planted.bars(seed, 16, 0.1),
        "swimmer": planted.swimmer,
        "groups of codes": planted.code_groups,
    }
    for name, make in sets.items():
        counts = []
        for seed in SEEDS:
            x, parts = make(seed)
            bench.train(bench.saved(x), "--hidden", len(parts))
            own = planted.found(bench.weights(), parts)
            bench.train("x.npy")
            spare = planted.found(bench.weights(), parts)
            peer = planted.found(nmf(len(parts)).fit(x).components_, parts)
            counts.append((own, spare, peer))
        ours, of_100, theirs = zip(*counts)
        print(f"{name}, of {len(parts)}: {ours}; 100 units {of_100}; NMF {theirs}")


def topic_quality(topics: list[list[str]], documents: list[set[str]]) -> str:
    """The mean NPMI of pairs of top words, and the share of them that are distinct."""
    scores = []
    for words in topics:
        has = np.array([[word in one for word in words] for one in documents], float)
        both = has.T @ has / len(documents)
        with np.errstate(divide="ignore", invalid="ignore"):
            chance = np.outer(np.diag(both), np.diag(both))
            npmi = np.where(both > 0, np.log(both / chance) / -np.log(both), -1)
        scores.append(npmi[np.triu_indices(len(words), 1)].mean())
    listed = [word for words in topics for word in words]
    return f"NPMI {np.mean(scores):.3f}, distinct {len(set(listed)) / len(listed):.2f}"


def shared(one: list[list[str]], other: list[list[str]]) -> float:
    best = (max(len({*words} & {*own}) for own in other) for words in one)
    return sum(best) / len(one) / TOP_WORDS


def topics(bench: Bench) -> None:
    news = bench.data / "text/bbc_news.tsv.gz"
    with gzip.open(news, "rt", encoding="utf-8") as lines:
        labels, texts = zip(*(line.split("\t", 1) for line in lines))
    cut = TfidfVectorizer().build_analyzer()
    # Each tool's own way of cutting words finds its words.
    documents = [{*cut(text), *text.lower().split()} for text in texts]
    reading = news, "--no-header", "--text", 2
    for count in 10, 20, 30, 50:
        lists = []
        for seed in 1, 0:
            seconds = bench.train(*reading, "--hidden", count, "--seed", seed)
            units = bench.run("parts", "m.nrbm", "--json")["units"]
            live = (unit["top"] for unit in units if unit["live"])
            lists.append([[word["input"] for word in top] for top in live])
        print(
            f"{count} topics: {topic_quality(lists[1], documents)}, seeds share {shared(*lists):.2f},",
            f"accuracy {accuracy(bench.features(*reading), labels):.3f}, {seconds:.2f} s",
        )
        began, peer = time.perf_counter(), nmf(count)
        words = TfidfVectorizer(stop_words="english", max_features=1000)
        factors = peer.fit_transform(words.fit_transform(texts))
        seconds = time.perf_counter() - began
        ranked = np.argsort(-peer.components_)[:, :TOP_WORDS]
        found = words.get_feature_names_out()[ranked].tolist()
        counts = CountVectorizer(vocabulary=words.vocabulary_).fit_transform(texts)
        bench.train(bench.saved(counts.toarray()), "--hidden", count)
        ranked = np.argsort(-bench.weights())[:, :TOP_WORDS]
        same = words.get_feature_names_out()[ranked].tolist()
        print(f"  on the counts of NMF's own words: {topic_quality(same, documents)}")
        print(
            f"  NMF: {topic_quality(found, documents)}, accuracy {accuracy(factors, labels):.3f}, {seconds:.2f} s"
        )


def wide_topics(bench: Bench) -> None:
    file = bench.data / "text/tdt2_top30.svm.gz"
    seconds = bench.train(file, "--hidden", 50)
    began = time.perf_counter()
    counts, labels = load_svmlight_file(str(file))
    factors = nmf(50).fit_transform(TfidfTransformer().fit_transform(counts))
    theirs = time.perf_counter() - began
    ours = accuracy(bench.features(file), labels)
    print(f"TDT2: accuracy {ours:.3f}, {seconds:.2f} s")
    print(f"  NMF: accuracy {accuracy(factors, labels):.3f}, {theirs:.2f} s")


def cells(bench: Bench) -> None:
    for kinds, genes, depth in (8, 500, 1), (8, 2000, 0.1), (15, 300, 1), (5, 200, 20):
        scores = []
        for seed in SEEDS:
            x, kind = planted.cells(seed, kinds, genes, depth)
            bench.train(bench.saved(x), "--hidden", kinds)
            depths = np.maximum(x.sum(1, keepdims=True), 1)
            logs = np.log1p(x * np.median(depths) / depths)
            both = bench.features("x.npy"), nmf(kinds).fit_transform(logs)
            scores.append(
                [normalized_mutual_info_score(kind, f.argmax(1)) for f in both]
            )
        ours, theirs = np.round(scores, 2).T
        print(f"{kinds} kinds, {genes} genes, depth {depth}: NMI {ours}; NMF {theirs}")


def dimension(bench: Bench) -> None:
    for grey in False, True:
        found = []
        for count in 0, 5, 10, 20, 30:
            x = bench.saved(planted.causes(SEEDS[0], count, grey))
            found.append(bench.run("dimension", x, "--json")["dimension"])
        print(f"0, 5, 10, 20 and 30 {'grey' if grey else 'binary'} causes: {found}")


def pictures(bench: Bench) -> None:
    for name, count in ("cbcl_train", 49), ("orl", 25), ("orl", 100):
        faces = bench.data / f"faces/{name}_faces.tar.gz"
        seconds = bench.train(faces, "--hidden", count)
        facts = bench.run("parts", "m.nrbm", "--data", faces, "--json")
        print(
            f"{name}, {count} units: sparseness {facts['sparseness']:.3f},",
            f"unexplained {facts['variance_unexplained']:.3f}, {seconds:.2f} s",
        )
    sets = [
        bench.data / f"mnist/{name}-images-idx3-ubyte.gz" for name in ("train", "t10k")
    ]
    labels = []
    for name in "train", "t10k":
        with gzip.open(bench.data / f"mnist/{name}-labels-idx1-ubyte.gz") as file:
            labels.append(np.frombuffer(file.read(), np.uint8, offset=8))
    for count in 100, 500:
        seconds = bench.train(sets[0], "--hidden", count)
        facts = bench.run("parts", "m.nrbm", "--data", sets[1], "--json")
        train, test = (bench.features(file) for file in sets)
        search = KNeighborsClassifier(4, metric="cosine", weights="distance")
        error = 1 - search.fit(train, labels[0]).score(test, labels[1])
        print(
            f"MNIST, {count} units: 4-NN error {100 * error:.2f}%, sparseness {facts['sparseness']:.3f},",
            f"reconstruction error {facts['reconstruction_error']:.5f}, {seconds:.2f} s",
        )


STAGES = {
    stage.__name__: stage
    for stage in (planted_parts, topics, wide_topics, cells, dimension, pictures)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--nrbm", type=Path, default=NRBM)
    parser.add_argument("--stages", default=",".join(STAGES))
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        bench = Bench(asked.nrbm.resolve(), asked.data.resolve(), Path(folder))
        for stage in asked.stages.split(","):
            STAGES[stage](bench)


if __name__ == "__main__":
    main()
