"""Runs nrbm for the stages, and keeps the models that they share."""

import hashlib
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]

Facts = dict[str, Any]
Floats = NDArray[np.float32]
Labels = NDArray[np.int64]


class Workbench:
    def __init__(
        self, program: Path, data: Path, out: Path, threads: int | None
    ) -> None:
        self.program, self.data, self.out = program, data, out
        self.machine = ["--threads", str(threads)] if threads else []
        self.scratch = out / "scratch"
        self.scratch.mkdir(parents=True, exist_ok=True)

    def file(self, name: str) -> Path:
        path = self.data / name
        if not path.exists():
            sys.exit(f"{path} is missing; docs/papers.md says where to get it")
        return path

    def run(self, *words: object) -> str:
        arguments = [str(word) for word in words] + self.machine
        print(shlex.join(["nrbm", *arguments]), file=sys.stderr, flush=True)
        done = subprocess.run(
            [self.program, *arguments], check=False, stdout=subprocess.PIPE, text=True
        )
        if done.returncode:
            sys.exit(done.returncode)
        return done.stdout

    def facts(self, *words: object) -> Facts:
        facts: Facts = json.loads(self.run(*words, "--json"))
        return facts

    def model(self, data: Path, flags: str) -> Path:
        """Trains a model, unless the same program already has, on the same data and flags."""
        key = hashlib.sha256(
            self.program.read_bytes() + data.read_bytes() + flags.encode()
        )
        path = self.scratch / f"{key.hexdigest()[:16]}.nrbm"
        if not path.exists():
            self.run("train", data, "-o", path, *flags.split())
        return path

    def features(self, model: Path, data: Path) -> Floats:
        path = self.scratch / "features.npy"
        self.run("transform", model, data, "-o", path)
        features: Floats = np.load(path)
        path.unlink()
        return features

    def parts(self, model: Path, *words: object) -> Facts:
        """The summary of `nrbm parts`, without its list of units."""
        facts = self.facts("parts", model, *words)
        return {
            name: value
            for name, value in facts.items()
            if name not in ("units", "saved")
        }


def percent_wrong(predicted: Labels, truth: Labels) -> float:
    return round(100 * float(np.mean(predicted != truth)), 2)
