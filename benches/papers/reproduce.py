"""Reproduces the NRBM and ClassRBM papers from a data folder: see docs/papers.md.

    cargo build --release
    python benches/papers/reproduce.py DATA_FOLDER [--stages fig7,table1] [--out FOLDER]

Each stage writes its pictures and STAGE.json. Models are kept, so later stages reuse them.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import clinical
import digits
import faces
import topics
from workbench import ROOT, Facts, Workbench

STAGES: dict[str, Callable[[Workbench], Facts]] = {
    "fig1": faces.orl_parts,
    "fig3": digits.weight_histograms,
    "fig4": digits.parts,
    "fig5": faces.cbcl_parts,
    "fig6": faces.alpha_sweep,
    "fig7": digits.used_units,
    "fig8a": topics.tdt2_map,
    "fig8b": topics.tdt2_errors,
    "table1": topics.bbc_topics,
    "table2": digits.paper_errors,
    "table2-search": digits.search,
    "table2-tuned": digits.tuned_errors,
    "stability": clinical.stability,
    "classrbm": clinical.classifiers,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, help="the folder that docs/papers.md lays out"
    )
    parser.add_argument(
        "--stages", default=",".join(STAGES), help="default: %(default)s"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "target/papers")
    parser.add_argument("--nrbm", type=Path, default=ROOT / "target/release/nrbm")
    parser.add_argument(
        "--threads", type=int, help="for nrbm; the results are the same for any"
    )
    arguments = parser.parse_args()
    stages = arguments.stages.split(",")
    if unknown := [stage for stage in stages if stage not in STAGES]:
        parser.error(f"no stage is called {unknown[0]}; there are {', '.join(STAGES)}")
    if not arguments.nrbm.is_file():
        parser.error(f"{arguments.nrbm} is missing; run `cargo build --release`")

    bench = Workbench(
        arguments.nrbm.resolve(), arguments.data, arguments.out, arguments.threads
    )
    for stage in stages:
        print(f"== {stage}", file=sys.stderr, flush=True)
        facts = json.dumps(STAGES[stage](bench), indent=2)
        (bench.out / f"{stage}.json").write_text(facts + "\n")
        print(facts, flush=True)


if __name__ == "__main__":
    main()
