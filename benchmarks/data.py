"""Time the whole analysis of a visitor log against `pandas.read_csv`: python -m benchmarks.data"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bandit_core.analysis import analyze, health_checks, verdict

MILLION = 1_000_000


def write_log(path: Path, rows: int) -> Path:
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
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none"))
    return path


def analyse(path: Path) -> object:
    """From the path to everything that `bandit-arena analyze` says."""
    analysis = analyze(path)
    return analysis.to_dict(), verdict(analysis), health_checks(analysis)


def fastest(works: list[Callable[[], object]], repeats: int) -> np.ndarray:
    """Each work's wall and CPU seconds. They take turns, so that a busy spell slows them alike."""
    times = np.zeros((repeats, len(works), 2))
    for repeat, place in np.ndindex(repeats, len(works)):
        wall, cpu = time.perf_counter(), time.process_time()
        works[place]()
        times[repeat, place] = time.perf_counter() - wall, time.process_time() - cpu
    return times.min(axis=0)


def report(label: str, ours: np.ndarray, base: np.ndarray, most: float) -> None:
    wall, cpu = (f"{ours[i] / base[i]:.2f}× ({ours[i]:.2f} s / {base[i]:.2f} s)" for i in range(2))
    print(f"{label}: wall {wall}, CPU {cpu}; target at most {most}×")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = write_log(Path(folder, "small.csv"), MILLION)
        million, pandas = fastest([lambda: analyse(small), lambda: pd.read_csv(small)], 7)
        report("Analysing 1M rows / pandas.read_csv", million, pandas, 2)
        large = write_log(Path(folder, "large.csv"), 10 * MILLION)
        report("Analysing 10M rows / 1M rows", *fastest([lambda: analyse(large)], 5), million, 12)


if __name__ == "__main__":
    main()
