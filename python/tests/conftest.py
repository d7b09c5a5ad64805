"""Synthetic patients, and the installed command."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def patients():
    """Risk rises with age and on ward B. Each patient has two rows."""
    random, rows = np.random.default_rng(0), 240
    age, ward = random.integers(20, 90, rows), random.choice(["A", "B", "Café"], rows)
    risk = 1 / (1 + np.exp((60 - age) / 8 - 1.5 * (ward == "B")))
    blank = lambda: random.random(rows) < 0.1
    return pd.DataFrame(
        {
            "patient": [f"P{row // 2:04}" for row in range(rows)],
            "seen": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(np.arange(rows) * 3, unit="D"),
            "age": age,
            "chol": pd.Series(random.normal(5, 1, rows).round(1)).mask(blank()),
            "visits": pd.Series(random.poisson(3, rows), dtype="Int64").mask(blank()),
            "ward": pd.Categorical(ward),
            "sex": pd.Series(random.choice(["F", "M"], rows)).mask(blank()),
            "smoker": pd.Series(random.random(rows) < 0.3, dtype="boolean").mask(
                blank()
            ),
            "outcome": np.where(random.random(rows) < risk, "yes", "no"),
        }
    )


@pytest.fixture
def X(patients):
    return patients.drop(columns="outcome")


@pytest.fixture
def y(patients):
    return patients["outcome"]


@pytest.fixture
def bars():
    """Pictures of 8 by 8, each the union of a few rows and columns."""
    lit = np.random.default_rng(0).random((300, 2, 8)) < 0.15
    return (lit[:, 0, :, None] | lit[:, 1, None, :]).reshape(300, 64).astype(np.float32)


class Command:
    def run(self, line):
        return subprocess.run(
            [sys.executable, "-m", "nrbm", *line.split()],
            capture_output=True,
            text=True,
            check=False,
        )

    def __call__(self, line):
        done = self.run(line)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def model(self, arguments):
        self(f"train {arguments} -o command.nrbm --threads 1")
        with open("command.nrbm", "rb") as file:
            return file.read()


@pytest.fixture
def command():
    return Command()
