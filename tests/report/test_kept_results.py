import numpy as np
import pytest
from cachetools import LRUCache

from bandit_core import Scenario, simulate
from bandit_core.engine.jobs import Job, Task
from pages.components import progress, results

ARMS = [{"name": "A", "rate": 0.1}, {"name": "B", "rate": 0.2, "based_on": 100}]
THOMPSON, EQUAL = {"kind": "thompson"}, {"kind": "equal-split"}
SCENARIO = Scenario.from_dict({"visitors": 200, "replications": 300, "arms": ARMS, "policies": [THOMPSON]})


class Interrupted(Exception):
    pass


def outcomes(scenario):
    return results.outcomes([Task(scenario, policy) for policy in scenario.policies])


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """An empty cache, and the kind and the number of runs of each task that it passes on."""
    started, run_job = [], progress.run_job

    def spy(tasks, *args, **options):
        started.extend((task.policy.kind, task.scenario.replications) for task in tasks)
        return run_job(tasks, *args, **options)

    monkeypatch.setattr(results, "_kept", LRUCache(results.MOST_BYTES, results._size))
    monkeypatch.setattr(progress, "run_job", spy)
    return started


def test_adding_a_policy_computes_only_that_policy(started):
    outcomes(SCENARIO)
    renamed = [arm | {"name": arm["name"] * 2} for arm in ARMS]
    policies = [EQUAL, THOMPSON | {"label": "Mine"}, EQUAL]
    wider = SCENARIO.replace(policies=policies, arms=renamed, value_per_conversion=2)
    found = outcomes(wider)
    assert started == [("thompson", 300), ("equal-split", 300)]
    assert np.array_equal([each.regret for each in found], [each.regret for each in simulate(wider).outcomes])


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"visitors": 201},
        {"replications": 299},
        {"arms": ARMS[::-1]},
        {"allocation": {"floor": 0.1}},
        {"stopping": {}},
        {"policies": [THOMPSON | {"prior_failures": 9}]},
        {"policies": [THOMPSON | {"allocation": {"update_every": 50}}]},
    ],
)
def test_any_change_that_matters_is_run_afresh(started, change):
    outcomes(SCENARIO)
    outcomes(SCENARIO.replace(**change))
    assert len(started) == 2


def test_an_interrupted_run_is_taken_up_where_it_stopped(started, monkeypatch):
    scenario = SCENARIO.replace(replications=2500, policies=[THOMPSON, EQUAL])

    def interrupted(tasks, on_partial, abreast):
        with Job([tasks[0]._replace(scenario=scenario.replace(replications=256)), tasks[1]]) as job:
            job.wait()
            on_partial(job)
        raise Interrupted

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(progress, "run_job", interrupted)
        outcomes(scenario)
    resumed, whole = outcomes(scenario)[0], simulate(scenario).outcomes[0]
    assert started == [("thompson", 2500 - 256)]
    assert np.array_equal(resumed.reward, whole.reward)
    assert np.array_equal(resumed.curves, whole.curves)
    assert resumed.mean_curves == pytest.approx(whole.mean_curves, rel=1e-12)


@pytest.mark.parametrize(("room", "runs"), [(1.5, 3), (0.5, 3), (2.5, 2)])
def test_the_cache_holds_only_what_fits(started, monkeypatch, room, runs):
    size = simulate(SCENARIO).outcomes[0].curves.nbytes
    monkeypatch.setattr(results, "_kept", LRUCache(room * size, results._size))
    for seed in (1, 2, 1):
        outcomes(SCENARIO.replace(seed=seed))
    assert len(started) == runs
