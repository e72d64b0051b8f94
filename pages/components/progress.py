"""Running a job from a page."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import streamlit as st

from bandit_core.engine.jobs import CORES, Job, Task
from bandit_core.engine.outcome import Outcome
from pages.components.guard import check_job

_pools: set[Executor] = set()


def run_job(
    tasks: Sequence[Task], on_partial: Callable[[Job], None] | None = None, *, abreast: bool = True
) -> list[Outcome]:
    """Run tasks within the limits, with a progress bar and `on_partial` once they take a while.

    Streamlit ends a script at its next call once the viewer has changed something or left. Updating
    the bar is that call, and leaving the `with` block stops the work.
    """
    check_job(tasks)
    bar = st.empty()
    with _in_the_background() as threads, Job(tasks, executor=threads, abreast=abreast) as job:
        looks = 0
        while not job.wait(0.25):
            looks += 1
            doing = f"Simulating… {job.progress:.0%}" if job.progress else "Getting ready…"
            bar.progress(min(job.progress, 1.0), doing)
            if on_partial and looks % 4 == 0:
                on_partial(job)
        bar.empty()
        return job.outcomes()


@contextmanager
def _in_the_background() -> Iterator[Executor]:
    """A job's share of the cores, as threads that give way to those that draw pages."""
    threads = ThreadPoolExecutor(max(CORES // (len(_pools) + 1), 1), initializer=_give_way)
    _pools.add(threads)
    try:
        yield threads
    finally:
        _pools.discard(threads)
        threads.shutdown(wait=False)
        _return_freed_memory()


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere, a priority belongs to the whole process
        os.nice(10)


def _return_freed_memory() -> None:
    """glibc keeps each thread's heap at its peak, so a busy server would creep up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
