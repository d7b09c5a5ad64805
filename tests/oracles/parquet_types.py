"""Write the Parquet files of the reader's tests, which hold a column of each type. Needs pyarrow."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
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

if __name__ == "__main__":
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
