"""Time reading a visitor log against `pandas.read_csv`: python benchmarks/reading.py [--quick]"""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bandit_core.data import read_files, summarise

MILLION = 1_000_000


def visitor_log(rows: int) -> bytes:
    """Ids, timestamps to the microsecond in no order, two label columns and a 0/1 outcome."""
    random = np.random.default_rng(0)
    arm = random.integers(2, size=rows)
    table = pa.table(
        {
            "user_id": 600_000 + random.permutation(rows),
            "timestamp": np.datetime64("2017-01-02", "us") + random.integers(22 * 86_400 * MILLION, size=rows),
            "group": pa.array(["control", "treatment"]).take(arm),
            "landing_page": pa.array(["old_page", "new_page"]).take(arm),
            "converted": random.binomial(1, 0.12, rows),
        }
    )
    file = io.BytesIO()
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none"))
    return file.getvalue()


def fastest(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """Wall and CPU seconds."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def time_reading(data: bytes, repeats: int) -> tuple[float, float]:
    return fastest(lambda: summarise(read_files([("log.csv", data)])), repeats)


def time_pandas(data: bytes) -> tuple[float, float]:
    """From a path, where pandas reads on several threads."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        path.write_bytes(data)
        return fastest(lambda: pd.read_csv(path), 5)


def compare(label: str, ours: tuple[float, float], base: tuple[float, float], most: float) -> None:
    print(
        f"{label}: {ours[0] / base[0]:.2f}× wall ({ours[0]:.2f} s / {base[0]:.2f} s), "
        f"{ours[1] / base[1]:.2f}× CPU ({ours[1]:.2f} s / {base[1]:.2f} s); target at most {most}×"
    )


def main() -> None:
    data = visitor_log(MILLION)
    million = time_reading(data, 5)
    from_memory = fastest(lambda: pd.read_csv(io.BytesIO(data)), 5)
    compare("1M rows / pandas.read_csv of the same bytes", million, from_memory, 1.5)
    compare("1M rows / pandas.read_csv of a path", million, time_pandas(data), 1.5)
    if "--quick" not in sys.argv:
        compare("10M rows / 1M rows", time_reading(visitor_log(10 * MILLION), 3), million, 12)


if __name__ == "__main__":
    main()
