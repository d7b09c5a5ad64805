"""The stability comparison of Nguyen et al., and Tomczak's comparison of classifiers."""

import subprocess
import sys

from workbench import ROOT, Facts, Workbench


def stability(bench: Workbench) -> Facts:
    return bench.facts(
        *("stability", bench.file("emr/hf_readmission_train.csv")),
        *("--test", bench.file("emr/hf_readmission_test.csv")),
        *(
            "--label",
            "readmitted",
            "--group",
            "patient_nbr",
            "--ignore",
            "encounter_id",
        ),
        *(
            "--categorical",
            "admission_type_id,discharge_disposition_id,admission_source_id",
        ),
        *("--model", "lasso,rbm+lasso,nmf+lasso,nrbm+lasso", "--hidden", 200),
        *(
            "--bootstraps",
            10,
            "--top",
            "10,25,50",
            "--report",
            bench.out / "stability.html",
        ),
    )


def classifiers(bench: Workbench) -> Facts:
    command = [sys.executable, str(ROOT / "benches/classifiers.py"), str(bench.data)]
    command += ["--nrbm", str(bench.program)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return {"printed": done.stdout.splitlines()}
