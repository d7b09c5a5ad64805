"""The `nrbm` command that the wheel installs, and Parquet as pandas and polars write it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nrbm

PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "nrbm", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def test_the_command_is_installed(command):
    script = Path(sys.executable).with_name("nrbm")
    assert subprocess.check_output([script, "--version"], text=True).split()[:2] == [
        "nrbm",
        nrbm.__version__,
    ]
    assert [
        command.run(line).returncode for line in ("train", "inspect absent.csv")
    ] == [2, 1]


def test_the_command_does_not_wait_for_scikit_learn():
    subprocess.run(
        [
            sys.executable,
            "-c",
            "import sys, nrbm.__main__; assert 'numpy' not in sys.modules",
        ],
        check=True,
    )


def test_parquet_gives_the_model_of_the_frame(patients, command):
    expected = nrbm.Lasso(beta=0.01).fit(patients, "outcome").to_bytes()
    for codec in ["snappy", "zstd", "gzip", "lz4", None]:
        patients.set_axis(patients.index[::-1].to_numpy() ** 2).to_parquet(
            "pandas.parquet", compression=codec, row_group_size=100
        )
        pl.from_pandas(patients).write_parquet(
            "polars.parquet", compression=codec or "uncompressed"
        )
        for file in ["pandas.parquet", "polars.parquet"]:
            assert (
                command.model(f"{file} --label outcome --model lasso --beta 0.01")
                == expected
            )
    patients.to_parquet("brotli.parquet", compression="brotli")
    assert "write it with snappy" in command.run("inspect brotli.parquet").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of the peak is Linux's")
def test_parquet_is_read_within_a_budget(command):
    """A page of every column at once would take 48 MB."""
    long = [f"{level}" * 1000 for level in "ab"]
    frame = pd.DataFrame(
        np.random.default_rng(0).choice(np.array(long, object), (1000, 48))
    ).add_prefix("c")
    frame.to_parquet("wide.parquet", use_dictionary=False)
    nrbm.NRBM(2, epochs=1, categorical=list(frame)).fit(frame).save("model.nrbm")
    peak = lambda line: int(
        subprocess.check_output([sys.executable, "-c", PEAK, *line.split()])
    )
    line = "transform model.nrbm wide.parquet --threads 1"
    assert peak(f"{line} --memory 24M -o blocks.csv") - peak("--version") < 24e6
    assert command(line) == Path("blocks.csv").read_text()
