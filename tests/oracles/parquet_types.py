"""Write the Parquet files of the reader's tests, which hold a column of each type. Needs pandas and pyarrow."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FIXTURES = Path(__file__).resolve().parents[2] / "lab" / "fixtures"
MOMENTS = [
    dt.datetime.fromisoformat("1969-12-31T23:59:58"),
    None,
    dt.datetime.fromisoformat("2024-02-29"),
]

TYPES = pa.table(
    {
        "id": pa.array([2**63 + 1, 2**53, None], pa.uint64()),
        "count": pa.array([2**32 - 1, None, 0], pa.uint32()),
        "age": pa.array([-3, 45, None], pa.int8()),
        "dose": pa.array([0.1, float("nan"), None]),
        "half": pa.array(np.array([0.5, -2, 3], np.float16)),
        "cost": pa.array(
            [Decimal("-1.10"), Decimal("1234567.89"), None], pa.decimal128(38, 18)
        ),
        "sick": [True, None, False],
        "ward": pa.array(["Cafe\u0301", "NA", None]).dictionary_encode(),
        "born": [dt.date(1931, 5, 6), None, dt.date(9999, 12, 31)],
        "seen": pa.array(MOMENTS, pa.timestamp("ns")),
        "at": [dt.time(8, 30), None, dt.time(0, 0)],
        "dx": [["I50", None, "E11"], [], None],
        "bp": [{"high": 120, "low": 80}, None, {"high": None, "low": 70}],
        "key": pa.array([uuid.UUID(int=65).bytes, None, None], pa.uuid()),
        "labs": pa.array(
            [[("k", 4.0)], None, None], pa.map_(pa.string(), pa.float64())
        ),
        "__index_level_0__": [7, 8, 9],
    }
)
OLD = pa.table(
    {
        "seen": pa.array(MOMENTS),
        "cost": pa.array([Decimal("2.5"), None, 3], pa.decimal128(5, 2)),
        "ward": list("aba"),
    }
)

NIGHTS = pd.to_datetime(["2024-01-31 23:30", None, "2024-06-30 22:00"], utc=True)
STAYS = pd.to_timedelta([76, None, -6], unit="h")
FRAME = pd.DataFrame(
    {
        "stay": STAYS.as_unit("s"),
        "wait": STAYS.as_unit("ns"),
        "seen": NIGHTS.tz_convert("Europe/Oslo"),
        "sent": NIGHTS.tz_convert("-05:30"),
        **{
            name: NIGHTS.tz_localize(None).to_period(frequency)
            for name, frequency in [("month", "M"), ("quarter", "Q"), ("week", "W")]
        },
        "pain": pd.Categorical([3, 1, None]),
        "ward": pd.Categorical(list("aba")),
        "code": np.array([250.83, 38.9, 428], np.float32),
        "wide": pd.array(
            [Decimal("-1.5"), Decimal(2**64 + 1), None],
            pd.ArrowDtype(pa.decimal256(76, 50)),
        ),
    },
    index=pd.RangeIndex(10, 16, 2, name="bed"),
)


def without_dictionary_offset() -> bytes:
    """As Java wrote files: a chunk starts at its offset of data, and that of its dictionary is 0."""
    out = pa.BufferOutputStream()
    pq.write_table(pa.table({"n": [7, 7, 8]}), out, compression="none")
    data = out.getvalue().to_pybytes()
    start = pq.read_metadata(pa.BufferReader(data)).row_group(0).column(0)
    offsets = bytes([0x26, 2 * start.data_page_offset, 0x26, 8])
    assert data.count(offsets) == 1
    return data.replace(offsets, bytes([0x26, 8, 0x26, 0]))


if __name__ == "__main__":
    FRAME.to_parquet(FIXTURES / "pandas.parquet", write_statistics=False)
    (FIXTURES / "offset-zero.parquet").write_bytes(without_dictionary_offset())
    plain = {"store_schema": False, "write_statistics": False}
    pq.write_table(
        TYPES,
        FIXTURES / "types.parquet",
        compression="zstd",
        data_page_version="2.0",
        **plain,
    )
    as_spark = {
        "use_deprecated_int96_timestamps": True,
        "store_decimal_as_integer": True,
    }
    pq.write_table(
        OLD,
        FIXTURES / "spark.parquet",
        compression="snappy",
        row_group_size=2,
        **as_spark,
        **plain,
    )
