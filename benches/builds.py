#!/usr/bin/env python3
"""Time this checkout beside another one, turn by turn, and print a Markdown table.

Each cell is how many times as fast this one is, as the median over the turns, and then its own
best milliseconds. Both are built first. Run it on an idle machine.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from program import ROOT

# Seconds, given a checkout, a kernel and a number of threads.
Job = Callable[[Path, str, int], float]


# Brief jobs get so many times the turns.
BRIEF = {"CBCL epoch": 2, "Diabetes, predict": 2, "A batch from C": 10}


def run(*words: object, folder: Path | None = None) -> bytes:
    command = [str(word) for word in words]
    return subprocess.run(command, check=True, capture_output=True, cwd=folder).stdout


def nrbm(checkout: Path, kernel: str, threads: int, *words: object) -> bytes:
    program = checkout / "target" / "release" / "nrbm"
    return run(program, *words, "--kernel", kernel, "--threads", threads)


def epoch(*flags: object) -> Job:
    def seconds(checkout: Path, kernel: str, threads: int) -> float:
        found = nrbm(
            checkout, kernel, threads, "bench", *flags, "--gemm", "builtin", "--json"
        )
        return float(json.loads(found)["backends"][0]["epoch_seconds"])

    return seconds


def command(words: Callable[[Path], list[object]]) -> Job:
    def seconds(checkout: Path, kernel: str, threads: int) -> float:
        began = time.perf_counter()
        nrbm(checkout, kernel, threads, *words(checkout))
        return time.perf_counter() - began

    return seconds


def jobs(data: Path, scratch: Path) -> dict[str, Job]:
    def own(checkout: Path, name: str) -> Path:
        return scratch / f"{checkout == ROOT}-{name}"

    def batch(checkout: Path, kernel: str, _: int) -> float:
        """Both apply the model of the checkout that goes first, and so do the same work."""
        program, model = own(checkout, "batch"), scratch / "sick.nrbm"
        if not model.exists():
            sick = data / "medical" / "sick.arff"
            nrbm(checkout, kernel, 1, "train", sick, "--label", "Class", "-o", model)
        if not program.exists():
            library = ("-p", "nrbm-ffi", "--no-default-features", "--features", "std")
            run(
                "cargo",
                "rustc",
                "--release",
                *library,
                "--crate-type",
                "staticlib",
                folder=checkout,
            )
            archive = checkout / "target" / "release" / "libnrbm_ffi.a"
            source = ROOT / "benches" / "c" / "batch.c"
            run(
                "cc",
                "-O2",
                "-I",
                checkout / "include",
                source,
                archive,
                "-lm",
                "-o",
                program,
            )
        return float(run(program, model, *([] if kernel == "auto" else [kernel])))

    faces, export = data / "faces", data / "emr" / "dataset_diabetes.zip"
    roles: list[object] = ["--label", "readmitted", "--group", "patient_nbr"]
    return {
        "MNIST epoch": epoch(
            data / "mnist/train-images-idx3-ubyte.gz", "--hidden", 500, "--epochs", 2
        ),
        "Half-dense epoch": epoch("--density", 50, "--epochs", 2),
        "CBCL epoch": epoch(faces / "cbcl_train_faces.tar.gz", "--epochs", 10),
        "ORL epoch": epoch(faces / "orl_faces.tar.gz", "--epochs", 5),
        "TDT2 epoch": epoch(
            data / "text/tdt2_top30.svm.gz", "--words", 1000, "--epochs", 10
        ),
        "Diabetes, train": command(
            lambda at: ["train", export, *roles, "-o", own(at, "table.nrbm")]
        ),
        "Diabetes, predict": command(
            lambda at: [
                "predict",
                own(at, "table.nrbm"),
                export,
                "-o",
                scratch / "out.csv",
            ]
        ),
        "A batch from C": batch,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("--kernels", nargs="+", default=["auto", "avx2"])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of the jobs' names")
    options = parser.parse_args()
    checkouts = [options.other.resolve(), ROOT]
    for checkout in checkouts:
        run("cargo", "build", "--release", folder=checkout)
    machines = [
        (kernel, threads) for kernel in options.kernels for threads in options.threads
    ]
    print(f"| Job | {' | '.join(f'{kernel}, {count}' for kernel, count in machines)} |")
    print("| --- " * (1 + len(machines)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, job in jobs(options.data.resolve(), Path(folder)).items():
            if options.only not in name:
                continue
            cells = []
            for machine in machines:
                turns = [
                    [job(checkout, *machine) for checkout in checkouts]
                    for _ in range(options.turns * BRIEF.get(name, 1))
                ]
                ratio = statistics.median(theirs / ours for theirs, ours in turns)
                best = min(ours for _, ours in turns)
                cells.append(f"{ratio:.2f} ({1000 * best:.3g})")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
