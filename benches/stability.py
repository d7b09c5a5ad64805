#!/usr/bin/env python3
"""The figures of docs/stability.md, as Markdown tables.

`real` studies the readmission and gene sets, `planted` some synthetic cohorts with known
factors, `standing` which of those stand out, and `noise` counts false alarms. `glmnet` is the peer: its elastic net with stability
selection, on the same data. `commands` prints the default runs, for timing.
Needs numpy and pandas, and for the peer Rscript with glmnet.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
CODED = ["admission_type_id", "discharge_disposition_id", "admission_source_id"]
GENES = {
    "Colon": ("highdim/alon_colon.csv.gz", "t"),
    "Leukaemia": ("highdim/golub_leukemia.csv.gz", "AML"),
}


@dataclass(frozen=True)
class Cohort:
    """Groups of columns that each measure a hidden cause, lone factors, and noise.

    The first three causes move the risk. A code is set with the first of `rates` if its cause is
    present, and else with the second. Without rates, the columns are numbers.
    """

    rows: int
    groups: int
    size: int
    lone: int
    noise: int
    rates: tuple[float, float] | None

    def draw(self, seed: int, effect: float = 1.0) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        columns, log_odds = {}, np.zeros(self.rows)

        def coin(chance: Any) -> Any:
            return (rng.random(self.rows) < chance).astype(int)

        for group in range(self.groups):
            cause = coin(0.2) if self.rates else 0.4 * rng.normal(size=self.rows)
            for member in range(self.size):
                name = f"{'planted' if group < 3 else 'idle'}_{group}_{member}"
                columns[name] = (
                    coin(np.where(cause, *self.rates))
                    if self.rates
                    else np.round(2 * cause + rng.normal(size=self.rows), 2)
                )
            log_odds += cause * [1.4, 1.4, -1.4, 0][min(group, 3)]
        for lone in range(self.lone):
            columns[f"lone_{lone}"] = coin(rng.uniform(0.1, 0.35))
            log_odds += columns[f"lone_{lone}"] * [0.9, 0.9, -0.9][lone % 3]
        for noise in range(self.noise):
            columns[f"noise_{noise}"] = coin(rng.uniform(0.03, 0.3))
        log_odds = effect * (log_odds - log_odds.mean()) - 0.5
        frame = pd.DataFrame(columns).sample(frac=1, axis=1, random_state=seed)
        return frame.assign(y=coin(1 / (1 + np.exp(-log_odds))))


COHORTS = {
    "Codes": Cohort(1500, 10, 8, 8, 120, (0.5, 0.05)),
    "Faint codes": Cohort(1200, 12, 10, 6, 100, (0.35, 0.04)),
    "Numbers": Cohort(800, 8, 8, 4, 80, None),
}


def readmission(data: Path) -> list[object]:
    return [
        data / "emr/hf_readmission_train.csv",
        *("--test", data / "emr/hf_readmission_test.csv", "--label", "readmitted"),
        *("--group", "patient_nbr", "--categorical", ",".join(CODED)),
    ]


def real_sets(data: Path) -> dict[str, list[object]]:
    genes: dict[str, list[object]] = {
        name: [data / path, "--label", "class", "--positive", positive]
        for name, (path, positive) in GENES.items()
    }
    return {"Readmission": readmission(data), **genes}


def run(options: argparse.Namespace, *words: object) -> Any:
    command = [options.nrbm, *words, "--json", "--threads", options.threads]
    done = subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return json.loads(done.stdout)


def line(*cells: object) -> None:
    words = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(words)} |", flush=True)


def heading(*titles: str) -> None:
    line(*titles)
    line(*["---"] * len(titles))


def real(options: argparse.Namespace) -> None:
    heading("", "", "Beyond chance", "Shuffled", "Of inputs", "Stand out", "AUC")
    for name, words in real_sets(options.data).items():
        for model in run(options, "stability", *words)["models"]:
            keys = ["column_consistency_less_shuffled", "shuffled_column_consistency"]
            figures = [model[key]["25"] for key in [*keys, "consistency"]]
            standing = sum(factor["stands_out"] for factor in model["factors"])
            line(name, model["name"], *figures, standing, model["auc"])


def recalls(frame: pd.DataFrame, listed: list[str]) -> list[float]:
    """The shares of all the true factors, and of the lone ones, in a list as long as they are many."""
    truths = [name for name in frame if name.startswith(("planted", "lone"))]
    found = set(listed[: len(truths)])
    lone = [name in found for name in truths if name.startswith("lone")]
    return [len(found & set(truths)) / len(truths), float(np.mean(lone))]


def standing(options: argparse.Namespace) -> None:
    heading(
        "Stand out",
        "Of the planted groups' members",
        "Of lone factors",
        "Others, in all",
    )
    for name, cohort in COHORTS.items():
        kinds = []
        for seed in range(options.seeds):
            cohort.draw(seed).to_csv(path := options.folder / "cohort.csv", index=False)
            flags = ["--label", "y", "--model", "nrbm+net"]
            factors = run(options, "stability", path, *flags)["models"][0]["factors"]
            kinds += [
                one["column"].split("_")[0] for one in factors if one["stands_out"]
            ]
        members, lone = kinds.count("planted"), kinds.count("lone")
        shares = members / (3 * cohort.size), lone / cohort.lone
        line(
            name,
            *(share / options.seeds for share in shares),
            len(kinds) - members - lone,
        )


def planted(options: argparse.Namespace) -> None:
    heading("", "", "Recall", "Of lone factors")
    for name, cohort in COHORTS.items():
        found: dict[str, list[list[float]]] = {}
        for seed in range(options.seeds):
            frame, path = cohort.draw(seed), options.folder / "cohort.csv"
            frame.to_csv(path, index=False)
            flags = ["--label", "y", "--top", 3 * cohort.size + cohort.lone]
            # The list does not depend on the shuffles.
            flags += ["--shuffles", 19, "--model", "nrbm+net,net,univariate,nrbm+lasso"]
            for model in run(options, "stability", path, *flags)["models"]:
                listed = [factor["column"] for factor in model["factors"]]
                found.setdefault(model["name"], []).append(recalls(frame, listed))
        for model, each in found.items():
            line(name, model, *np.mean(each, axis=0))


def noise(options: argparse.Namespace) -> None:
    path, alarms = options.folder / "noise.csv", 0
    for seed in range(options.runs):
        Cohort(200, 4, 5, 0, 20, (0.6, 0.05)).draw(seed, 0).to_csv(path, index=False)
        flags = ["--label", "y", "--model", "nrbm+net", "--seed", seed]
        factors = run(options, "stability", path, *flags)["models"][0]["factors"]
        alarms += any(factor["stands_out"] for factor in factors)
    print(f"A factor stood out in {alarms} of {options.runs} runs.")


def peer(options: argparse.Namespace, frame: pd.DataFrame, shuffles: int) -> list[str]:
    """What stability_peer.R prints. `frame` has y, and perhaps patient and is_test."""
    path = options.folder / "peer.csv"
    frame.to_csv(path, index=False)
    command = ["Rscript", ROOT / "benches/stability_peer.R", path, shuffles]
    return subprocess.check_output(list(map(str, command)), text=True).splitlines()


def readmission_frame(data: Path) -> pd.DataFrame:
    parts = [
        pd.read_csv(data / f"emr/hf_readmission_{part}.csv", keep_default_na=False)
        .assign(is_test=int(part == "test"))
        .astype({name: str for name in [*CODED, "diag_1", "diag_2", "diag_3"]})
        for part in ["train", "test"]
    ]
    frame = pd.get_dummies(pd.concat(parts).drop(columns="encounter_id"), dtype=int)
    # As in nrbm's encoder, a level needs five training rows.
    rows = (frame[frame["is_test"] == 0] != 0).sum()
    frame = frame[[name for name in frame if rows[name] >= 5 or name == "is_test"]]
    return frame.rename(columns={"readmitted": "y", "patient_nbr": "patient"})


def glmnet(options: argparse.Namespace) -> None:
    frames = {"Readmission": readmission_frame(options.data)}
    for name, (path, positive) in GENES.items():
        frame = pd.read_csv(options.data / path)
        is_positive = (frame.pop("class") == positive).astype(int)
        frames[name] = frame.rank().assign(y=is_positive)
    heading("glmnet", "Beyond chance", "Shuffled", "AUC")
    for name, frame in frames.items():
        line(name, *map(float, peer(options, frame, options.shuffles)[0].split()))
    heading("glmnet", "Recall", "Of lone factors")
    for name, cohort in COHORTS.items():
        drawn = map(cohort.draw, range(options.seeds))
        each = [recalls(frame, peer(options, frame, 0)[1:]) for frame in drawn]
        line(name, *np.mean(each, axis=0))


def commands(options: argparse.Namespace) -> None:
    for words in real_sets(options.data).values():
        print(options.nrbm, "stability", *words)


def main() -> None:
    jobs = {
        job.__name__: job for job in [real, planted, standing, noise, glmnet, commands]
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("jobs", nargs="+", choices=list(jobs))
    parser.add_argument("--seeds", type=int, default=2, help="draws of each cohort")
    parser.add_argument("--runs", type=int, default=60, help="cohorts of pure noise")
    parser.add_argument("--shuffles", type=int, default=5, help="for the peer")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--nrbm", type=Path, default=ROOT / "target/release/nrbm")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        for job in options.jobs:
            jobs[job](options)


if __name__ == "__main__":
    main()
