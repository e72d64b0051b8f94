"""One frame of the posterior densities, and the table of what each policy believes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bandit_core.engine.live import LiveRun
from bandit_core.inference.beliefs import density, interval, only, standing
from bandit_core.numerics.posterior import CONVERSION, Posterior, mean_of
from bandit_core.report.live import specs
from bandit_core.report.live.frames import TITLE_ROOM, Columns, arm_columns, with_data
from bandit_core.report.live.specs import Spec
from bandit_core.report.wording import chance, level, number, units
from bandit_core.scenario import Scenario

Floats = NDArray[np.float64]


class _Lane(NamedTuple):
    label: str
    run: LiveRun
    arms: NDArray[np.intp]  # those that are drawn
    posterior: Posterior
    low: Floats
    high: Floats
    truth: Floats  # NaN before the first visitor


def densities(scenario: Scenario, runs: Sequence[LiveRun], *, zoomed: bool, with_draws: bool) -> list[tuple[Spec, int]]:
    """A chart and its number of lanes. Policies that see only successes have an axis of their own."""
    lanes = [_lane(label, run) for label, run in zip(scenario.labels, runs, strict=True)]
    charts = []
    for family in dict.fromkeys(lane.posterior.family for lane in lanes):
        group = [lane for lane in lanes if lane.posterior.family == family]
        title = "Chance of reaching the threshold" if _has_threshold(group[0].run) else units(scenario.reward).level
        spec = specs.densities(len(group), title.capitalize(), family == CONVERSION)
        charts.append((with_data(spec, **_datasets(scenario, group, _axis(group, zoomed), with_draws)), len(group)))
    return charts


def _has_threshold(run: LiveRun) -> bool:
    return run.setup.family == CONVERSION and run.setup.scenario.reward != "conversion"


def _lane(label: str, run: LiveRun) -> _Lane:
    arms = np.flatnonzero(run.open_arms())
    posterior = only(run.beliefs(), arms)
    return _Lane(label, run, arms, posterior, *interval(posterior, 0.998), _truth(run)[arms])


def _truth(run: LiveRun) -> Floats:
    """The true value of what the policy's posteriors are about."""
    truth: Floats = run.history().truth[-1]
    arms = run.setup.arms
    if run.t == 0 or not _has_threshold(run):
        return truth if run.t else np.full_like(truth, np.nan)
    threshold, sd = run.setup.policy.success_threshold or 0, np.maximum(arms["sd"], 1e-100)
    if run.setup.scenario.reward == "normal":
        return np.asarray(np.where(arms["sd"] > 0, special.ndtr((truth - threshold) / sd), truth >= threshold))
    if threshold <= 0:
        return np.ones_like(truth)
    margin = np.log(arms["order_mean"] / threshold) - arms["sd"] ** 2 / 2
    return np.asarray(truth / arms["order_mean"] * np.where(arms["sd"] > 0, special.ndtr(margin / sd), margin >= 0))


def _axis(lanes: Sequence[_Lane], zoomed: bool) -> tuple[float, float]:
    """Follow the posteriors, but don't let one that has had few visitors squash the rest."""
    low, high, truth = (np.concatenate([getattr(lane, name) for lane in lanes]) for name in ("low", "high", "truth"))
    if zoomed:
        leaders = [(lane, lane.run.served()[0][lane.arms].argmax()) for lane in lanes]
        return min(lane.low[k] for lane, k in leaders), max(lane.high[k] for lane, k in leaders)
    middles = (low + high) / 2 if np.isnan(truth).all() else np.append(truth, (low + high)[(high - low).argmin()] / 2)
    slack = max(0.6 * np.ptp(middles), 1.5 * (high - low).min())
    left = max(low.min(), middles.min() - slack)
    return min(left, middles.min()), max(min(high.max(), middles.max() + slack), middles.max())


def _datasets(
    scenario: Scenario, lanes: Sequence[_Lane], axis: tuple[float, float], with_draws: bool
) -> dict[str, list[Columns]]:
    left, right = axis
    data: dict[str, list[Columns]] = {name: [] for name in ("curves", "truths", "draws", "names", "titles")}
    for place, lane in enumerate(lanes):
        floor, arms = place + 0.97, {name: rows[lane.arms] for name, rows in arm_columns(scenario, place).items()}
        x, heights = _curves(lane, left, right)
        y = floor - heights * (0.86 - TITLE_ROOM)
        colours, peaks = arms["colour"][:, 0], (np.arange(len(x)), heights.argmax(axis=1))
        data["titles"].append({"y": place, "text": lane.label, "x": left, "x2": right, "floor": floor})
        data["curves"].append({"x": x, "y": y, "y2": floor} | arms)
        seen = (left <= lane.truth) & (lane.truth <= right)
        data["truths"].append({"x": lane.truth[seen], "y": floor, "y2": place + 0.42, "colour": colours[seen]})
        places = ((x[peaks] - left) / (right - left)).clip(0.05, 0.95)
        named = _with_room(places, heights[peaks])
        data["names"].append(
            {"x": left + places[named] * (right - left), "y": y[peaks][named], "text": arms["name"][named, 0]}
        )
        decision = lane.run.decision
        if with_draws and decision and decision.arm is not None and lane.run.setup.policy.form == "posterior":
            draws = decision.estimates[lane.arms].clip(left, right)
            data["draws"].append({"x": draws, "y": floor - 0.04, "colour": colours})
    return data


def _curves(lane: _Lane, left: float, right: float) -> tuple[Floats, Floats]:
    """Each density on its own grid, so that a spike is never missed, as heights from 0 to 1."""
    points = 41 if len(lane.arms) <= 12 else 21
    x = np.linspace(lane.low.clip(left, right), lane.high.clip(left, right), points, axis=1)
    inside = x.clip(lane.low[:, None], lane.high[:, None])
    heights = np.nan_to_num(density(only(lane.posterior, (slice(None), None)), inside), posinf=0) * (x == inside)
    peaks = np.maximum(heights.max(axis=1, keepdims=True), 1e-300)
    # At their true heights, the leader's spike would flatten every other arm.
    return x, heights / peaks * (peaks / peaks.max()) ** 0.4


def _with_room(places: Floats, heights: Floats) -> list[int]:
    """The tallest peaks whose labels don't collide."""
    kept: list[int] = []
    for k in np.argsort(-heights, kind="stable"):
        if heights[k] > 0.05 and all(abs(places[k] - places[j]) > 0.16 for j in kept):
            kept.append(int(k))
    return kept


def table(scenario: Scenario, run: LiveRun) -> dict[str, list[Any]]:
    """A row an arm. Visitors and rewards are what happened; the rest is what the policy has heard of."""
    posterior, is_open, (visitors, totals) = run.beliefs(), run.open_arms(), run.served()
    unit = "conversion" if posterior.family == CONVERSION else scenario.reward
    chances = np.full(len(is_open), np.nan)
    chances[is_open] = standing(only(posterior, is_open)).chance_best
    return {
        "Arm": [arm.name for arm in scenario.arms],
        "Visitors": list(map(number, visitors)),
        units(scenario.reward).reward.capitalize(): list(map(number, totals)),
        "Estimate": [level(mean, unit) for mean in mean_of(posterior)],
        "95% interval": [
            f"{level(low, unit)} to {level(high, unit)}" for low, high in np.transpose(interval(posterior))
        ],
        "True": [level(truth, unit) for truth in np.where(is_open, _truth(run), np.nan)],
        "Chance of being best": ["not running" if np.isnan(share) else chance(share) for share in chances],
    }
