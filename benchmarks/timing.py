"""The one way that benchmarks time things."""

import time
from typing import NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float


def fastest(*works, repeats=3):
    """Each work's quickest try, so not one that compiled. They take turns, so that a busy spell slows all alike."""
    tries = [[_timed(work) for work in works] for _ in range(repeats)]
    return [Seconds(*map(min, zip(*times, strict=True))) for times in zip(*tries, strict=True)]


def _timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu
