import json

import numpy as np
import pytest
from scipy import stats

from bandit_core import simulate, tune
from bandit_core.tuning import charts, tables
from bandit_core.tuning.grid import Grid
from bandit_core.tuning.sweep import Sweep
from tests.building import DAILY, assert_mean, scenario_of

EPSILONS = [0, 0.02, 0.05, 0.07, 0.1, 0.3, 0.8]


def greedy(epsilon=0.5, rates=(0.3, 0.4), *others, **settings):
    policy = {"kind": "epsilon-greedy", "epsilon": epsilon}
    return scenario_of(rates, policy, *others, **{"visitors": 2000, "replications": 200} | settings)


def regrets(scenario):
    return simulate(scenario).outcomes[0].regret


@pytest.fixture(scope="module")
def tuned():
    return tune(greedy(), {"epsilon": EPSILONS})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"rates": [{"rate": 0.3, "based_on": 50}, {"rate": 0.4, "delay_days": 2}], **DAILY, "stopping": {}},
        {"rates": [{"mean": 1, "sd": 3}, {"mean": 1.2, "sd": 3}], "reward": "normal"},
    ],
    ids=["instant", "daily", "amounts"],
)
def test_a_cell_is_exactly_what_run_gives(command, settings):
    varied = "--vary epsilon-greedy.epsilon=0.05,0.2 --vary allocation.floor=0,0.1"
    status, output, _ = command(greedy(**settings), f"tune s.toml {varied} --json")
    expected = []
    for epsilon, floor in [(0.05, 0), (0.05, 0.1), (0.2, 0), (0.2, 0.1)]:
        allocation = settings.get("allocation", {}) | {"floor": floor}
        run = command(greedy(epsilon, **settings | {"allocation": allocation}), "run s.toml --json")[1]
        values = {"epsilon-greedy.epsilon": epsilon, "allocation.floor": floor}
        expected.append({"settings": values, "policies": json.loads(run)["policies"]})
    assert (status, json.loads(output)["cells"]) == (0, expected)


def test_a_policy_that_is_not_affected_runs_once():
    grid = Grid(greedy(0.1, (0.3, 0.4), "thompson"), {"epsilon": [0.1, 0.2, 0.3], "lift": [0.1, 0.2]})
    assert [task.policy.kind for task in grid.tasks].count("thompson") == 2
    assert len(grid.tasks) == 8


def test_the_best_and_its_ties_agree_with_paired_t_tests(tuned):
    runs = {epsilon: regrets(greedy(epsilon)) for epsilon in EPSILONS}
    best, *others = sorted(runs, key=lambda epsilon: runs[epsilon].mean())
    tied = [other for other in others if stats.ttest_rel(runs[other], runs[best]).pvalue > 0.05 / len(others)]
    assert 0 < len(tied) < len(others)
    said = tuned.to_dict()["best"]
    assert (said["settings"], said["tied"]) == ({"epsilon": best}, [{"epsilon": epsilon} for epsilon in tied])
    assert tuned.best == greedy(best)


def test_fresh_runs_are_later_replications(tuned):
    later, current = (regrets(each.replace(replications=456))[256:] for each in (tuned.best, greedy()))
    assert tuned.advice.regret.mean == pytest.approx(later.mean())
    assert tuned.advice.regret.margin == pytest.approx(stats.t.ppf(0.975, 199) * stats.sem(later))
    assert tuned.advice.saving.mean == pytest.approx(current.mean() - later.mean())


def test_picking_flatters_and_fresh_runs_do_not():
    """Near-equal settings with few runs each, against the figures from very many."""
    values, small = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06], {"visitors": 300, "replications": 8}
    truth = {value: regrets(greedy(value, visitors=300, replications=20_000, seed=999)).mean() for value in values}
    picked, fresh = [], []
    for seed in range(100):
        tuned = tune(greedy(seed=seed, **small), {"epsilon": values})
        true = truth[tuned.best.policies[0].epsilon]
        picked.append(tuned.sweep.regret(tuned.advice.pick.cell, 0).mean - true)
        fresh.append(tuned.advice.regret.mean - true)
    assert np.mean(picked) < -2 * stats.sem(picked)
    assert_mean(fresh, 0, expected_error=15 / np.sqrt(20_000))  # a run's regret lies between 0 and 30


def test_half_and_double_the_lift(tuned):
    picked = tuned.best.policies[0].epsilon
    for check, factor, rate in zip(tuned.to_dict()["best"]["other_lifts"], (0.5, 2), (0.35, 0.5), strict=True):
        means = {e: regrets(greedy(e, (0.3, rate), replications=456))[256:].mean() for e in EPSILONS}
        assert (check["factor"], check["best"]) == (factor, {"epsilon": min(means, key=means.get)})
        assert check["regret"]["mean"] == pytest.approx(means[picked])
        assert check["shortfall"]["mean"] == pytest.approx(means[picked] - min(means.values()))


@pytest.mark.parametrize(
    ("scenario", "vary", "words"),
    [
        (greedy(0.5, (0.3, 0.7)), {"epsilon": [0.1, 0.2]}, "At 1.75 times the lift"),
        (greedy(0.5, (0.3, 0.3)), {"epsilon": [0.1, 0.2]}, "no lift to halve or double"),
        (greedy(0.5, (0.3, 0.3)), {"epsilon": [0.1, 0.2]}, "none of these settings can be told from another"),
        (greedy(replications=1), {"epsilon": [0.1, 0.9]}, "none of these settings can be told from another"),
        (greedy(0.1), {"epsilon": [0.5, 0.7, 0.9]}, "so keep what you have"),
        (greedy(0.1), {"epsilon": [0.5, 0.7, 0.9]}, "That is the lowest epsilon tried"),
        (greedy(0.1), {"epsilon": [0.1, 0.9]}, "already has this setting"),
        (greedy(), {"epsilon": [0.1, 0.9], "lift": [0.3, 1]}, "picked at lift = 30%"),
        (greedy(0.5, (0.3, 0.4), "thompson"), {"epsilon": [0.8, 0.9]}, "Thompson still loses less"),
        (greedy(0.5, (0.3, 0.4), "thompson"), {"epsilon": [0.8], "floor": [0, 0.2]}, "ε-greedy does best"),
        (greedy(0.9, (0.3, 0.4), "thompson"), {"lift": [0.5, 1]}, "Thompson wins under every condition"),
        (greedy(0.9, (0.3, 0.4), "thompson"), {"lift": [0, 0.5, 1]}, "too close to call with lift = 0%"),
        (greedy(), {"visitors": [100, 1000]}, "Add a policy"),
    ],
)
def test_the_answer_says_what_happened(scenario, vary, words):
    tuned = tune(scenario, vary)
    assert words in str(tuned)
    assert len(tables.cells_table(tuned.sweep, tuned.advice)) == len(tuned.to_dict()["cells"])
    json.dumps(tuned.to_dict(), allow_nan=False)


def test_maps_put_each_cell_in_its_place_and_fill_in():
    hostile = {"kind": "epsilon-greedy", "epsilon": 0.9, "label": "<a href='x'>y</a>"}
    tuned = tune(greedy(0.5, (0.3, 0.6), hostile), {"policies[1].epsilon": [1, 0.1], "lift": [1, 0.5]})
    sweep, grid = tuned.sweep, tuned.sweep.grid
    tiles = charts.heat_map(sweep, 0).data[0]
    assert dict(zip(zip(tiles.x, tiles.y, strict=True), tiles.text, strict=True))[1, 1] == "300"  # half see 0.3 less
    marks = {trace.name: set(trace.x) for trace in charts.winner_map(sweep).data if trace.type == "scatter"}
    assert sorted(marks.values(), key=min) == [{0}, {1}]
    assert not any("<a" in name for name in marks)

    first_cell = [sweep.outcome(grid.cells[0], policy) for policy in (0, 1)]
    assert list(charts.heat_map(Sweep(grid, first_cell), 0).data[0].text) == ["300", "", "", ""]


def test_the_command_prints_the_answer_and_a_table(command):
    status, output, _ = command(greedy(), "tune s.toml --vary epsilon=0.1,0.9")
    assert status == 0
    assert output.startswith("ε-greedy does best with epsilon = 0.1.")
    assert [line.split()[0] for line in output.splitlines() if line.rstrip().endswith("Best")] == ["0.1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "epsilon-greedy.epsilon"),
        ("--vary epsilon=", "epsilon: has no values"),
        ("--vary lift --vary lift", "given twice"),
        ("--vary ucb1.exploration=1", "no numeric setting 'ucb1.exploration'"),
    ],
)
def test_the_command_refuses_bad_input(command, options, message):
    status, output, errors = command(greedy(), f"tune s.toml {options}")
    assert (status, output) == (2, "")
    assert message in errors
