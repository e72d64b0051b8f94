import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_core import InputError, Scenario, simulate
from bandit_core.scenario.files import presets
from tests.building import scenario_of


@pytest.mark.parametrize(
    ("arms", "policy", "more", "message"),
    [
        ([0.1, 1.3], "ucb1", {}, "arms[2].rate: 130% is not between 0% and 100%"),
        ([0.1, float("nan")], "ucb1", {}, "arms[2].rate: should be a finite number"),
        ([0.1, True], "ucb1", {}, "arms[2].rate: can't be true or false"),
        ([0.1], "ucb1", {}, "arms: needs at least 2"),
        ([0.1, {"name": " \t", "rate": 0.1}], "ucb1", {}, "arms[2].name: can't be blank"),
        ([0.1, {"name": "arm  1 ", "rate": 0.1}], "ucb1", {}, "arms[2].name: 'arm 1' is also the name of an earlier"),
        ([0.1, {"rat": 0.1}], "ucb1", {}, "arms[2].rat: unknown key. Did you mean 'rate'?"),
        ([0.1, {"mean": 1}], "ucb1", {}, "arms[2].mean: doesn't apply"),
        ([0.1, 0.2], "thomson", {}, "policies[1].kind: there is no policy 'thomson'. Did you mean 'thompson'?"),
        ([0.1, 0.2], {"kind": "ucb1", "explore": 1}, {}, "Did you mean 'exploration'?"),
        ([0.1, 0.2], {"kind": "epsilon-greedy", "epsilon": 2}, {}, "policies[1].epsilon: should be less than or equal"),
        ([0.1, 0.2], {"kind": "fixed-split", "weights": [1]}, {}, "policies[1].weights: needs 2 numbers"),
        ([0.1, 0.2], {"kind": "ucb1", "allocation": {"flor": 0}}, {}, "policies[1].allocation.flor: unknown key"),
        ([0.1, 0.2], "ucb1", {"policies": []}, "policies: needs at least 1"),
        ([0.1, 0.2], "ucb1", {"version": 2}, "version: this release reads version 1 only"),
        ([0.1, 0.2], "ucb1", {"allocation": {"update_every": "month"}}, "allocation.update_every: should be a whole"),
        ([0.1] * 10, "ucb1", {"allocation": {"floor": 0.11}}, "10 arms with a floor of 11% each need more than 100%"),
        ([0.1] * 3, {"kind": "ucb1", "allocation": {"floor": 0.4}}, {}, "policies[1].allocation.floor: 3 arms"),
        ([0.1, 0.6], "ucb1", {"traffic": {"weekday_rates": [2] * 7}}, "weekday_rates of 2 would push 60% past 100%"),
        ([0.1, {"rate": 0.1, "changes": [{"day": 1, "to": 2}]}], "ucb1", {}, "arms[2].changes[1].to: 200% is not"),
        ([{"rate": 0.1, "ends_day": 2}, {"rate": 0.1, "starts_day": 3}], "ucb1", {}, "no arm is open on day 2"),
        ([0.1, 0.2], "ucb1", {"stopping": {"value_remaining": 0.01}}, 'only the rule "chance-best" takes this'),
        ([0.1, 0.2], "ucb1", {"visitors": 10**9, "stopping": {}}, "take over 100 years"),
        ([{"mean": 1e9 + k, "sd": 1} for k in (0, 1)], "ucb1", {"reward": "normal"}, "Subtract the part"),
    ],
)
def test_a_mistake_is_named(arms, policy, more, message):
    with pytest.raises(InputError, match=re.escape(message)):
        scenario_of(arms, policy, **more)


def test_labels_tell_policies_of_one_kind_apart():
    greedy = [{"kind": "epsilon-greedy", "epsilon": epsilon} for epsilon in (0.1, 0.25)]
    labels = scenario_of([0.1, 0.2], *greedy, "ucb1", "ucb1", {"kind": "moss", "label": "UCB1 #2"}).labels
    assert labels[:4] == ["ε-greedy (epsilon 0.1)", "ε-greedy (epsilon 0.25)", "UCB1", "UCB1 #2"]
    assert len(set(labels)) == 5


ODD_NUMBERS = [0, 1, -1, 2, 0.5, 0.999, 7, 1e-300, 1e-7, 36_500, 10**12, 1e300, 10**400, float("nan"), float("inf")]
ODD_VALUES = st.sampled_from(ODD_NUMBERS) | st.recursive(
    st.sampled_from([*ODD_NUMBERS, None, True, "", "day", "hour", "at-once", "=1+1", "<b>x</b>", "\ud800", "가"]),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.sampled_from(["floor", "day", "to", "x"]), inner),
    max_leaves=7,
)


def places(settings):
    for key in settings if isinstance(settings, dict) else range(len(settings)):
        yield settings, key
        if isinstance(settings[key], dict | list):
            yield from places(settings[key])


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(["checkout", "fading-winner", "late-conversions", "revenue", "weekend"]), st.data())
def test_any_altered_scenario_runs_or_is_refused(preset, data):
    altered = Scenario.preset(preset).to_dict() | {"replications": 2, "visitors": 1500}
    altered["policies"] = [policy for policy in altered["policies"] if policy["kind"] == "thompson"]
    for _ in range(data.draw(st.integers(1, 2))):
        table, key = data.draw(st.sampled_from(list(places(altered))))
        table[key] = data.draw(ODD_VALUES)
    try:
        scenario = Scenario.from_bytes(json.dumps(altered).encode())
    except InputError as error:
        assert 0 < len(str(error).encode()) < 2000
        return
    assert Scenario.from_bytes(scenario.to_toml().encode()).to_dict() == scenario.to_dict()
    if scenario.visitors * scenario.replications < 10**6:
        figures = json.loads(json.dumps(simulate(scenario).to_dict(), allow_nan=False))["policies"][0]
        assert sum(figures["visitors"]) == pytest.approx(scenario.visitors)
        assert figures["regret"]["p05"] >= 0


@pytest.mark.parametrize("name", presets())
def test_presets_load(name):
    assert presets()[name].lesson.endswith(".")
    assert len(Scenario.preset(name).policies) >= 2
