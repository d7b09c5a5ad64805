"""Table 1 and Figure 8: topics, and classifying documents by them."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from workbench import Facts, Floats, Labels, Workbench, percent_wrong

TDT2 = "text/tdt2_top30.svm.gz"
BBC = "text/bbc_news.tsv.gz"
WORDS = 1000
TOP_WORDS = 10
ALPHAS = (0.003, 0.01, 0.1)
LABEL_SHARES = (0.05, 0.2, 1.0)
DRAWS = 5


def peers(factors: int) -> dict[str, Any]:
    return {
        "scikit-learn nmf": NMF(factors, init="nndsvda", max_iter=100, random_state=0),
        "scikit-learn lda": LatentDirichletAllocation(
            factors, max_iter=20, random_state=0
        ),
    }


def topic_quality(top: Labels, presence: Any) -> Facts:
    """The NPMI coherence and the diversity of lists of top words, computed alike for every model."""
    both = (presence.T @ presence).toarray().astype(np.float64) / presence.shape[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        chance = np.outer(np.diag(both), np.diag(both))
        npmi = np.where(both > 0, np.log(both / chance) / -np.log(both), -1)
    pairs = np.triu_indices(TOP_WORDS, 1)
    coherence = np.mean([npmi[np.ix_(words, words)][pairs] for words in top])
    return {
        "coherence": round(float(coherence), 3),
        "diversity": len(np.unique(top)) / top.size,
    }


def bbc_topics(bench: Workbench) -> Facts:
    """TDT2 is published without its words, so BBC News stands in."""
    data, reading = bench.file(BBC), ["--no-header", "--text", "2"]
    model = bench.model(data, " ".join([*reading, "--hidden 50"]))
    facts = {"nrbm, from raw text": bench.parts(model, "--data", data, *reading)}
    bench.run("parts", model, "--top", 15, "-o", bench.out / "table1.csv")

    with gzip.open(data, "rt", encoding="utf-8") as lines:
        texts = [line.split("\t", 1)[1] for line in lines]
    counts = CountVectorizer(stop_words="english", max_features=WORDS).fit_transform(
        texts
    )
    presence = (counts > 0).astype(np.float32)
    words = svmlight(bench, "bbc", presence, np.zeros(len(texts), int))
    for alpha in (0.01, 0.03, 0.1, 0.3):
        units = bench.facts(
            "parts", bench.model(words, f"--hidden 50 --alpha {alpha}")
        )["units"]
        top = [
            [int(word["input"]) - 1 for word in unit["top"]]
            for unit in units
            if unit["live"]
        ]
        facts[f"nrbm, alpha {alpha}"] = topic_quality(np.array(top), presence)
    for name, peer in peers(50).items():
        for kind, matrix in (
            ("presence", presence),
            ("counts", counts.astype(np.float32)),
        ):
            ranked = np.argsort(-peer.fit(matrix).components_, axis=1)
            facts[f"{name}, {kind}"] = topic_quality(ranked[:, :TOP_WORDS], presence)
    return facts


def svmlight(bench: Workbench, name: str, rows: Any, labels: Labels) -> Path:
    path = bench.scratch / f"{name}.svm"
    dump_svmlight_file(rows, labels, str(path), zero_based=False)
    return path


def tdt2_map(bench: Workbench) -> Facts:
    data = bench.file(TDT2)
    model = bench.model(data, f"--model nrbm --hidden 100 --words {WORDS} --alpha 0.01")
    bench.run("map", model, data, "-o", bench.out / "fig8a.svg")
    return bench.parts(model)


def svm_errors(
    train: Any, labels: Labels, test: Any, truth: Labels, draws: int
) -> list[float]:
    """A linear SVM's error at each share of the labels, averaged over draws that all models share."""

    def error(share: float, seed: int) -> float:
        rows = np.random.default_rng(seed).permutation(len(labels))[
            : round(share * len(labels))
        ]
        svm = LinearSVC(tol=1e-2, random_state=0).fit(train[rows], labels[rows])
        return percent_wrong(svm.predict(test), truth)

    return [
        round(
            float(
                np.mean(
                    [error(share, seed) for seed in range(1 if share == 1 else draws)]
                )
            ),
            2,
        )
        for share in LABEL_SHARES
    ]


def tdt2_errors(bench: Workbench) -> Facts:
    """80% of the documents train. Alpha is chosen on a fifth of those, never on test rows."""
    counts, classes = load_svmlight_file(str(bench.file(TDT2)))
    order = np.random.default_rng(0).permutation(len(classes))
    counts, labels, cut = (
        counts[order],
        classes[order].astype(np.int64),
        len(order) * 4 // 5,
    )
    frequent = np.sort(
        np.argsort(-np.asarray(counts[:cut].sum(axis=0))[0], kind="stable")[:WORDS]
    )
    presence = (counts[:, frequent] > 0).astype(np.float32)
    everything = svmlight(bench, "tdt2", presence, labels)

    def errors(features: Any, start: int, end: int, draws: int = DRAWS) -> list[float]:
        known, asked = slice(start), slice(start, end)
        return svm_errors(
            features[known], labels[known], features[asked], labels[asked], draws
        )

    def nrbm(alpha: float, rows: int) -> Floats:
        train = svmlight(bench, "tdt2-train", presence[:rows], labels[:rows])
        model = bench.model(train, f"--model nrbm --hidden 100 --alpha {alpha}")
        return bench.features(model, everything)

    inner = cut * 4 // 5
    validation = {
        alpha: errors(nrbm(alpha, inner), inner, cut, draws=1) for alpha in ALPHAS
    }
    alpha = min(ALPHAS, key=lambda alpha: sum(validation[alpha]))
    found = {"words": presence, "nrbm": nrbm(alpha, cut)}
    for name, peer in peers(100).items():
        found[name] = peer.fit(presence[:cut]).transform(presence)
        # Their factors are small, which handicaps an SVM, so they also get rows of unit length.
        found[f"{name}, unit rows"] = normalize(found[name])
    test = {
        name: errors(features, cut, len(labels)) for name, features in found.items()
    }
    return {
        "label_shares": LABEL_SHARES,
        "validation": validation,
        "alpha": alpha,
        "test": test,
    }
