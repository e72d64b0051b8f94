"""Outcomes that are already known, shared by all viewers, so that only new work is run."""

import dataclasses
import threading
from collections.abc import Callable, Sequence

import numpy as np
from cachetools import LRUCache

from bandit_core.engine.jobs import Job, Task
from bandit_core.engine.outcome import RUNS_WITH_CURVES, Outcome
from pages.components import progress
from pages.components.guard import check_job

MOST_BYTES = 150_000_000
_OVERHEAD_BYTES = 10_000  # of an entry's key and objects

Key = tuple[object, ...]


def _size(outcome: Outcome) -> int:
    parts = [*vars(outcome).values(), *(outcome.calls or ())]
    return _OVERHEAD_BYTES + sum(part.nbytes for part in parts if isinstance(part, np.ndarray))


_kept: LRUCache[Key, Outcome] = LRUCache(MOST_BYTES, _size)
_lock = threading.Lock()


def outcomes(
    tasks: Sequence[Task], on_partial: Callable[[list[Outcome | None]], None] | None = None, *, abreast: bool = True
) -> list[Outcome]:
    """Each task's outcome, which must not be edited. An interrupted call is later taken up where it stopped.

    While the work lasts, `on_partial` gets each task's runs so far, or None, about once a second.
    """
    keys = [_key(task) for task in tasks]
    with _lock:
        known = {key: _kept[key] for key in keys if key in _kept}
    before = known.copy()
    rests = {key: rest for key, task in zip(keys, tasks, strict=True) if (rest := _rest(task, known.get(key)))}

    def keep(fresh: Sequence[Outcome | None]) -> None:
        for key, outcome in zip(rests, fresh, strict=True):
            if outcome:
                known[key] = _continued(before.get(key), outcome)
                _keep(key, known[key])

    def keep_and_show(job: Job) -> None:
        keep([job.outcome(task) for task in range(len(rests))])
        if on_partial:
            on_partial([known.get(key) for key in keys])

    if rests:
        check_job(tasks)  # all of them, so that what a link may ask doesn't depend on who came before
        keep(progress.run_job(list(rests.values()), keep_and_show, abreast=abreast))
    return [known[key] for key in keys]


def _key(task: Task) -> Key:
    """What one policy's result depends on: neither names, nor prices, nor the other policies."""
    scenario, policy = task.scenario, task.policy
    unused = dict.fromkeys(("policies", "value_per_conversion", "allocation", "stopping"), True)
    return (
        scenario.model_dump_json(exclude={**unused, "arms": {"__all__": {"name"}}}),
        policy.model_dump_json(exclude={"label", "allocation", "stopping"}),
        scenario.allocation_for(policy),
        scenario.stopping_for(policy),
        task.first,
        task.curve_points,
    )


def _rest(task: Task, so_far: Outcome | None) -> Task | None:
    done = so_far.runs if so_far else 0
    if done == task.scenario.replications:
        return None
    shorter = task.scenario.model_copy(update={"replications": task.scenario.replications - done})
    return task._replace(scenario=shorter, first=task.first + done)


def _continued(earlier: Outcome | None, later: Outcome) -> Outcome:
    if earlier is None:
        return later
    whole = Outcome.joined([earlier, later])
    return dataclasses.replace(whole, curves=whole.curves[:, :, :RUNS_WITH_CURVES].copy())


def _keep(key: Key, outcome: Outcome) -> None:
    with _lock:
        other = _kept.get(key)  # another viewer may be further on
        if _size(outcome) <= _kept.maxsize and (other is None or other.runs < outcome.runs):
            _kept[key] = outcome
