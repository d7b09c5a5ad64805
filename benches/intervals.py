#!/usr/bin/env python3
"""How often each 95% interval holds the truth, in synthetic studies. Prints Markdown tables.

`saved` validates one model on many samples, `folds` evaluates on each sample, `sites` pools
hospitals, and `ratios` checks the odds ratios of `stability`. A cell is the share of the intervals
given that held the truth, with the share of samples that had one in brackets if under 90%.
Needs NumPy and pandas.
"""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from program import NRBM

EFFECTS = np.array([0.9, 0.6, 0.3, 0.0, 0.0])
NAMES = [f"lab{at}" for at in range(len(EFFECTS))]
POPULATION = 200_000
# An interval that few samples have cannot be judged.
LEAST_GIVEN = 50

Random = np.random.Generator
# For each figure, whether its interval held the truth, or None if it had none.
Hits = dict[str, bool | None]


def sigmoid(log_odds: Any) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@dataclass(frozen=True)
class Design:
    """Rows of equal or unequal groups, which share part of their columns and of their luck."""

    rows: int
    base: float = -1.2
    groups: int = 0
    is_uneven: bool = False
    is_weighted: bool = False

    def draw(self, random: Random, is_population: bool = False) -> pd.DataFrame:
        rows = POPULATION if is_population else self.rows
        rows *= 20 if self.is_weighted and not is_population else 1
        values, luck = random.normal(size=(rows, len(EFFECTS))), np.zeros(rows)
        group = np.arange(rows)
        if self.groups:
            count = rows if is_population else self.groups
            sizes = np.exp(self.is_uneven * 0.7 * random.normal(size=count))
            group = random.choice(count, rows, p=sizes / sizes.sum())
            values = (
                0.95 * values + 0.3 * random.normal(size=(count, len(EFFECTS)))[group]
            )
            luck = 0.4 * random.normal(size=count)[group]
        y = random.random(rows) < sigmoid(values @ EFFECTS + self.base + luck)
        frame = pd.DataFrame(values.round(3), columns=NAMES)
        frame = frame.assign(rival=(values[:, 0] + values[:, 3]).round(3), y=y * 1)
        if is_population:
            return frame
        if self.is_weighted:
            chance = np.where(y, 0.6, np.where(values[:, 0] > 0.5, 0.06, 0.02))
            return frame.assign(w=1 / chance)[random.random(rows) < chance]
        return frame.assign(unit=group) if self.groups else frame

    def flags(self) -> list[str]:
        return ["--group", "unit"] * bool(self.groups) + [
            "--row-weights",
            "w",
        ] * self.is_weighted


DESIGNS = {
    "600 rows": Design(600),
    "60 rows": Design(60),
    "8 events": Design(300, -4.2),
    "25 events": Design(600, -3.7),
    "6 groups": Design(600, groups=6),
    "12 uneven groups": Design(600, groups=12, is_uneven=True),
    "Case-control": Design(250, -4.0, is_weighted=True),
}


def nrbm(folder: Path, frame: pd.DataFrame, *words: object) -> Any:
    """The JSON of a command, in which `DATA` stands for these rows."""
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        command = [file.name if word == "DATA" else str(word) for word in words]
        done = subprocess.run(
            [str(NRBM), *command, "--label", "y", "--json", "--threads", "1"],
            capture_output=True,
            cwd=folder,
            check=False,
        )
    # A sample with next to no events is refused.
    return json.loads(done.stdout) if done.returncode == 0 else None


def figures(result: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each figure's name, value and interval."""
    first = result["models"][0]
    places = [("", first), ("", first["calibration"])]
    places += [(" difference", own["difference"]) for own in result["models"][1:]]
    places += [
        (f" at {own['threshold']}", own)
        for own in first["thresholds"]
        if own["threshold"] in (0.05, 0.2, 0.5)
    ]
    for suffix, own in places:
        for key, interval in own.items():
            if key.endswith("_interval"):
                name = key.removesuffix("_interval")
                yield name + suffix, own[name], interval


def holds(interval: Any, truth: float) -> bool | None:
    return (
        None
        if interval is None
        else bool(interval[0] - 1e-9 <= truth <= interval[1] + 1e-9)
    )


def judged(result: Any, truth: Any) -> Hits:
    true = {name: value for name, value, _ in figures(truth) if value is not None}
    return {
        name: holds(ends, true[name])
        for name, _, ends in figures(result)
        if name in true
    }


def saved(folder: Path, design: Design) -> Callable[[Random], Hits]:
    population = design.draw(np.random.default_rng(0), is_population=True)
    nrbm(
        folder,
        population[:20000],
        "train",
        "DATA",
        "--model",
        "net",
        "--ignore",
        "rival",
        "-o",
        "m.nrbm",
        "--force",
    )
    words = ["validate", "m.nrbm", "DATA", "--compare", "rival"]
    truth = nrbm(folder, population, *words)
    risks = subprocess.check_output(
        [NRBM, "predict", folder / "m.nrbm", "-"],
        input=population.to_csv(index=False),
        text=True,
        stderr=subprocess.DEVNULL,
    ).splitlines()
    at = risks[0].split(",").index("p_1")
    order = np.array([float(line.split(",")[at]) for line in risks[1:]])
    outcomes = population.y.to_numpy()[order.argsort()]
    order.sort()

    def trial(random: Random) -> Hits:
        result = nrbm(folder, design.draw(random), *words, *design.flags())
        if result is None:
            return {}
        hits, calibration = judged(result, truth), result["models"][0]["calibration"]
        for name, points in [
            ("bin", calibration["bins"]),
            ("curve", calibration["curve"]),
        ]:
            if points:
                point = points[random.integers(len(points))]
                middle = int(order.searchsorted(point["predicted"]))
                near = slice(max(middle - 3000, 0), middle + 3000)
                true = point["predicted"] * outcomes[near].mean() / order[near].mean()
                hits[f"calibration {name}"] = holds(point["observed_interval"], true)
        return hits

    return trial


def folds(folder: Path, design: Design) -> Callable[[Random], Hits]:
    """The truth is how the model of all the rows does on the population."""
    population = design.draw(np.random.default_rng(0), is_population=True)[:12000]
    population.to_csv(folder / "population.csv", index=False)

    def trial(random: Random) -> Hits:
        model = f"{random.integers(2**62)}.nrbm"
        words = [
            "evaluate",
            "DATA",
            "--model",
            "net",
            "--no-lasso",
            "--compare",
            "rival",
            "-o",
            model,
        ]
        result = nrbm(folder, design.draw(random), *words, *design.flags())
        if result is None:
            return {}
        return judged(
            result,
            nrbm(
                folder,
                population[:0],
                "validate",
                model,
                "population.csv",
                "--compare",
                "rival",
            ),
        )

    return trial


def sites(folder: Path, design: tuple[int, int, float]) -> Callable[[Random], Hits]:
    """A score is normal in each class. Sites differ in the gap between those, and in their base rate."""
    count, rows, spread = design

    def site(random: Random, size: int, shift: float, auc_shift: float) -> pd.DataFrame:
        gap = 2**0.5 * NormalDist().inv_cdf(float(sigmoid(1.1 + auc_shift)))
        y = random.random(size) < sigmoid(shift - 1.1)
        return pd.DataFrame(
            {"score": (random.normal(size=size) + gap * y).round(3), "y": y * 1}
        )

    nrbm(
        folder,
        site(np.random.default_rng(0), 50000, 0, 0),
        "train",
        "DATA",
        "--model",
        "net",
        "-o",
        "m.nrbm",
        "--force",
    )

    def trial(random: Random) -> Hits:
        shifts = spread * random.normal(size=(count + 1, 2))
        parts = [
            site(random, int(rows * random.uniform(0.4, 1.6)), *shifts[at]).assign(
                ward=at
            )
            for at in range(count)
        ]
        result = nrbm(
            folder, pd.concat(parts), "validate", "m.nrbm", "DATA", "--site", "ward"
        )["sites"]
        auc, ratio = result["auc"], result["observed_expected"]
        new = float(sigmoid(1.1 + shifts[count, 1]))
        rates = sigmoid(np.array([shifts[count, 0], 0]) - 1.1)
        return {
            "pooled auc": holds(auc["value_interval"], float(sigmoid(1.1))),
            "auc at a new site": holds(auc["new_site"], new),
            "pooled intercept": holds(result["intercept"]["value_interval"], 0),
            "observed_expected at a new site": holds(
                ratio["new_site"], rates[0] / rates[1]
            ),
        }

    return trial


def ratios(folder: Path, design: Design) -> Callable[[Random], Hits]:
    def trial(random: Random) -> Hits:
        words = [
            "stability",
            "DATA",
            "--model",
            "net",
            "--top",
            4,
            "--ignore",
            "rival",
            "--shuffles",
            19,
        ]
        result = nrbm(folder, design.draw(random), *words, *design.flags())
        hits: Hits = {}
        for factor in result["models"][0]["factors"] if result else []:
            effect, (low, high) = (
                EFFECTS[NAMES.index(factor["column"])],
                factor["contrast_values"],
            )
            hits[f"odds ratio, log {effect} an SD"] = holds(
                factor["odds_ratio_interval"], np.exp(effect * (high - low))
            )
        return hits

    return trial


SITES = {
    "3 sites": (3, 400, 0.3),
    "5 sites": (5, 400, 0.3),
    "8 alike sites": (8, 400, 0.12),
    "20 alike sites": (20, 200, 0.12),
    "20 sites": (20, 200, 0.3),
}
JOBS: dict[
    str, tuple[Callable[[Path, Any], Callable[[Random], Hits]], dict[str, Any]]
] = {
    "saved": (saved, DESIGNS),
    "folds": (folds, DESIGNS),
    "sites": (sites, SITES),
    "ratios": (ratios, DESIGNS),
}


def cell(hits: list[bool | None]) -> str:
    given = [hit for hit in hits if hit is not None]
    if len(given) < LEAST_GIVEN:
        return ""
    share = len(given) / len(hits)
    return f"{100 * np.mean(given):.0f}" + (
        f" ({100 * share:.0f})" if share < 0.9 else ""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=list(JOBS))
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for job in options.jobs:
        prepare, designs = JOBS[job]
        found: dict[str, dict[str, list[bool | None]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for title, design in designs.items():
            with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(3) as pool:
                randoms = np.random.default_rng(options.seed).spawn(options.samples)
                for hits in pool.map(prepare(Path(folder), design), randoms):
                    for name, hit in hits.items():
                        found[name][title].append(hit)
        print(
            f"| {job} | {' | '.join(designs)} |\n" + "| --- " * (len(designs) + 1) + "|"
        )
        for name, own in found.items():
            if any(cells := [cell(own[title]) for title in designs]):
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
