"""What the stopping rules called, and how good their estimates of the lifts were, in words and tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bandit_core.engine.outcome import Calls, Figure, Floats
from bandit_core.engine.simulation import Result
from bandit_core.engine.state import CONTROL, NOBODY
from bandit_core.report.differences import Difference
from bandit_core.report.wording import number, percent, some
from bandit_core.scenario import Scenario, Stopping

RULE_NAMES = {"always-valid": "Always valid", "fixed-horizon": "One test", "chance-best": "Chance of best"}
_WHY_WRONG = {
    "always-valid": "The rule assumes that the arms keep their order, and that the wait outlasts the delays.",
    "fixed-horizon": "One test assumes a split that ignores the results, and arms that keep their order.",
    "chance-best": "A chance of being best is no error rate, and every look is another chance to be fooled.",
}
_CLEAR = 3  # standard errors. Many biases are looked at, so two would flag some by luck
_FEWEST_RUNS = 10  # behind a bias


class _Judged(NamedTuple):
    """A policy that has a stopping rule."""

    label: str
    rule: Stopping
    calls: Calls


class _Lift(NamedTuple):
    """One arm's lift over the control, under one policy, in the runs where the two are comparable."""

    policy: str
    arm: str
    comparable: float  # the share of all runs
    estimate: Floats
    margin: Floats
    truth: Floats
    pooled: Floats
    won: NDArray[np.bool_]  # whether this arm was called the winner

    @property
    def bias(self) -> Figure | None:
        return _bias(self.estimate - self.truth)

    @property
    def pooled_bias(self) -> Figure | None:
        return _bias(self.pooled - self.truth)

    @property
    def stopping_bias(self) -> Figure | None:
        return _bias((self.estimate - self.truth)[self.won])


def calls_table(result: Result) -> pd.DataFrame:
    """One row for each policy with a stopping rule."""
    scenario, rows = result.scenario, []
    for label, rule, calls in _judged(result):
        called = calls.winner != NOBODY
        row = {
            "Policy": label,
            "Rule": f"{RULE_NAMES[rule.rule]}, {percent(rule.confidence, 4)}",
            "Calls a winner": share_of_runs(called.mean()),
            "Calls wrongly": share_of_runs(calls.wrong.mean()),
            "Day of the call (90% of calls)": days_to_call(calls.day[called]),
        }
        if len(scenario.arms) > 2:
            row["Beats the control, not yet its rivals"] = share_of_runs(short_of_rivals(scenario, calls).mean())
        rows.append(row)
    return pd.DataFrame(rows)


def lifts_table(result: Result) -> pd.DataFrame:
    """One row for each such policy and each arm but the control, read at the call or else at the end."""
    reward = result.scenario.reward
    headings = ["True lift", "Typical estimate", "Covers the truth", "Bias", "Bias if pooled", "Bias when called"]
    rows = []
    for lift in _lifts(result):
        cells = ["–", "not comparable", *"––––"]
        if lift.comparable:
            # Without noise the margin is zero, and rounding alone would count as a miss.
            covers = np.abs(lift.estimate - lift.truth) <= lift.margin + 1e-6 * np.abs(lift.truth) + 1e-12
            cells = [
                _with_unit(_signed(lift.truth.mean(), reward), reward),
                _estimate_cell(Difference(float(np.median(lift.estimate)), float(np.median(lift.margin))), reward),
                share_of_runs(covers.mean()),
                *(_bias_cell(bias, reward) for bias in (lift.bias, lift.pooled_bias, lift.stopping_bias)),
            ]
        rows.append([lift.policy, lift.arm, *cells])
    return pd.DataFrame(rows, columns=["Policy", "Arm", *headings])


def notes(result: Result) -> list[str]:
    """What a reader of the two tables should not miss. The sentences hold users' own names, unescaped."""
    lifts = list(_lifts(result))
    return [
        *_on_wrong_calls(result),
        *_on_rivals(result),
        *_on_comparability(lifts, result.scenario),
        *_on_biases(lifts, result.scenario),
    ]


def short_of_rivals(scenario: Scenario, calls: Calls) -> NDArray[np.bool_]:
    """The runs whose winner is proved better than the control, while its interval overlaps a rival's."""
    arms = np.arange(len(scenario.arms))[:, None]
    is_winner, is_variant = arms == calls.winner, arms != CONTROL
    least = np.where(is_winner & is_variant, calls.lift - calls.margin, 0).sum(axis=0)
    is_open = np.array([arm.is_open_on(calls.day - 1e-6) for arm in scenario.arms])
    is_beaten = calls.lift + calls.margin < least
    return np.asarray((least > 0) & (is_variant & ~is_winner & is_open & ~is_beaten).any(axis=0))


def share_of_runs(share: float) -> str:
    """Only "no run" shows as 0%, and only "every run" as 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def days_to_call(days: Floats) -> str:
    """The mean, and the range of the middle 90%."""
    if not len(days):
        return "–"
    figure = Figure.of(days)
    mean, early, late = (number(day, 2) for day in (figure.mean, figure.p05, figure.p95))
    return mean if early == late else f"{mean} ({early} to {late})"


def _judged(result: Result) -> Iterator[_Judged]:
    scenario = result.scenario
    for label, policy, outcome in zip(scenario.labels, scenario.policies, result.outcomes, strict=True):
        if (rule := scenario.stopping_for(policy)) and outcome.calls:
            yield _Judged(label, rule, outcome.calls)


def _lifts(result: Result) -> Iterator[_Lift]:
    for label, _, calls in _judged(result):
        for k, arm in list(enumerate(result.scenario.arms))[CONTROL + 1 :]:
            runs = ~np.isnan(calls.lift[k])
            figures = (each[k, runs] for each in (calls.lift, calls.margin, calls.true_lift, calls.pooled_lift))
            estimate, margin, truth, pooled = figures
            yield _Lift(label, arm.name, float(runs.mean()), estimate, margin, truth, pooled, calls.winner[runs] == k)


def _bias(errors: Floats) -> Figure | None:
    return Figure.of(errors) if len(errors) >= _FEWEST_RUNS else None


def _is_clear(bias: Figure) -> bool:
    return abs(bias.mean) > _CLEAR * bias.se + 1e-9


def _estimate_cell(lift: Difference, reward: str) -> str:
    if np.isinf(lift.margin):
        return "too few results"
    return _with_unit(f"{_signed(lift.rounded(lift.mean), reward)} ± {_size(lift.margin, reward)}", reward)


def _bias_cell(bias: Figure | None, reward: str) -> str:
    if bias is None:
        return "–"
    return _with_unit(_signed(bias.mean, reward), reward) if _is_clear(bias) else "none seen"


def _size(lift: float, reward: str) -> str:
    return number(abs(lift) * (100 if reward == "conversion" else 1), 2)


def _signed(lift: float, reward: str) -> str:
    size = _size(lift, reward)
    return size if size == "0" else f"{'+' if lift > 0 else '−'}{size}"


def _with_unit(text: str, reward: str) -> str:
    return f"{text} point{'s' * (text.lstrip('+−') != '1')}" if reward == "conversion" else text


def _on_wrong_calls(result: Result) -> Iterator[str]:
    for label, rule, calls in _judged(result):
        allowed, wrong = 1 - rule.confidence, calls.wrong.mean()
        if wrong > allowed + _CLEAR * np.sqrt(allowed * rule.confidence / len(calls.wrong)):
            why = _WHY_WRONG[rule.rule]
            yield f"{label} calls a wrong winner in {share_of_runs(wrong)} of runs, not {percent(allowed)}. {why}"


def _on_rivals(result: Result) -> Iterator[str]:
    """The policy that it befalls most often; the table has the others."""
    cases = [(short_of_rivals(result.scenario, calls), label, calls) for label, _, calls in _judged(result)]
    if cases := [case for case in cases if case[0].mean() >= 0.01]:
        short, label, calls = max(cases, key=lambda case: case[0].mean())
        usual = np.flatnonzero(np.bincount(calls.winner[short]) >= short.sum() / len(result.scenario.arms) / 2)
        yield (
            f"In {share_of_runs(short.mean())} of runs, {label} calls an arm that beats the control but not yet its "
            f"rivals (usually {some([result.scenario.arms[k].name for k in usual], 'or')}). It may not be the best."
        )


def _on_comparability(lifts: list[_Lift], scenario: Scenario) -> Iterator[str]:
    for policy in dict.fromkeys(lift.policy for lift in lifts):
        apart = [lift for lift in lifts if lift.policy == policy and lift.comparable < 0.99]
        if apart:
            most = share_of_runs(1 - min(lift.comparable for lift in apart))
            yield (
                f"Under {policy}, {some([lift.arm for lift in apart])} {'is' if len(apart) == 1 else 'are'} not "
                f"comparable with {scenario.arms[CONTROL].name} in {'up to ' * (len(apart) > 1)}{most} of runs: "
                "they shared no period of counted traffic before the call or the end."
            )


def _on_biases(lifts: list[_Lift], scenario: Scenario) -> Iterator[str]:
    """The worst case of each bias. Pooling is blamed only where comparing within periods does clearly better."""

    def size(lift: float) -> str:
        return _with_unit(_size(lift, scenario.reward), scenario.reward)

    pooled, stopped = [], []
    for lift in lifts:
        bias, own, extra = lift.pooled_bias, lift.bias, _bias(lift.pooled - lift.estimate)
        if bias and own and extra and _is_clear(bias) and _is_clear(extra) and abs(bias.mean) > 2 * abs(own.mean):
            pooled.append((bias.mean, lift))
        if (bias := lift.stopping_bias) and _is_clear(bias) and bias.mean > 0:
            stopped.append((bias.mean, lift))
    if pooled:
        error, lift = max(pooled, key=lambda pair: abs(pair[0]))
        yield (
            f"Pooling all visitors misleads: under {lift.policy}, it {'overstates' if error > 0 else 'understates'} "
            f"the lift of {lift.arm} by {size(error)} on average."
        )
    if stopped:
        error, lift = max(stopped, key=lambda pair: pair[0])
        yield (
            f"Winners flatter: when {lift.policy} calls {lift.arm}, the lift read at that moment is "
            f"{size(error)} too high on average."
        )
