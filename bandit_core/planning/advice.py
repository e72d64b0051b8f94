"""Which design to choose for each aim, in words. They may hold users' own labels, unescaped."""

import math
from typing import NamedTuple

import numpy as np

from bandit_core.engine.state import IDEAL, REGRET, REWARD
from bandit_core.planning.designs import CLASSIC, PEEKING
from bandit_core.planning.plans import Design, Plan
from bandit_core.planning.sizing import HIGH_POWER, USUAL_POWER, Size, confidence, detectable_lift, size_for
from bandit_core.report.differences import gain, paired
from bandit_core.report.stopping import share_of_runs
from bandit_core.report.wording import count, listed, number, percent, units
from bandit_core.scenario import Scenario

FEWEST_RUNS = 30  # behind a recommendation
_SURE_ENOUGH = 0.75  # the usual power, less what luck may take from its measurement
_HOPELESS = 0.5  # a share of runs that prove the winner


class Choice(NamedTuple):
    design: Design | None  # None where no design meets the aim
    title: str
    reason: str


class Advice(NamedTuple):
    headline: str
    earn: Choice
    be_sure: Choice
    sample_size: str


def advise(plan: Plan) -> Advice:
    scenario = plan.scenario
    if scenario.replications < FEWEST_RUNS:
        unknown = Choice(None, "Not known yet", f"Raise the runs to at least {FEWEST_RUNS}, and ideally 1,000.")
        return Advice("Too few runs to tell the designs apart", unknown, unknown, _sample_size(scenario))
    if not any(design.outcome.regret.any() for design in plan.designs):
        earn = Choice(None, "Any design", "Every arm earns the same, so the split makes no difference.")
        wrong = share_of_runs(max(design.false_calls for design in plan.designs))
        be_sure = Choice(None, "Nothing to prove", f"Any call is false. The designs make one in up to {wrong} of runs.")
        return Advice("The arms are equally good: there is nothing to find", earn, be_sure, _sample_size(scenario))
    earner, prover = _earner(plan), _prover(plan)
    earn, be_sure = Choice(earner, earner.label, _why_earn(plan, earner)), _be_sure(plan, prover)
    top, is_test = _top_earner(plan), earner.label in (CLASSIC, PEEKING)
    if max(prover.proves, plan.classic.proves) < _HOPELESS and top.gain.mean < _luck(plan.classic):
        headline = "Your traffic is too thin for either a bandit or an A/B test"
        earn = Choice(None, "No design gains much", _why_too_thin(plan, top))
    elif be_sure.design is None:
        headline = f"{'An A/B test' if is_test else earner.label} earns the most, but no design can be sure"
    elif earner.label == prover.label:
        headline = f"{earner.label} suits both aims"
    elif is_test:
        headline = "Run an A/B test: a bandit would earn no more"
    else:
        headline = f"{earner.label} earns the most; {prover.label} is the surest"
    return Advice(headline, earn, be_sure, _sample_size(scenario))


def _top_earner(plan: Plan) -> Design:
    return max(plan.designs, key=lambda design: design.gain.mean)


def _earner(plan: Plan) -> Design:
    """The simplest design that can't be told from the top earner."""
    top, rivals = _top_earner(plan).outcome, len(plan.designs) - 1
    return next(design for design in plan.designs if not gain(top, design.outcome, rivals).is_clear)


def _prover(plan: Plan) -> Design:
    """Of the honest designs that prove the best arm about as often as any, the soonest to do so."""
    honest = [design for design in plan.designs if design.keeps_its_word] or [plan.classic]
    top = max((design.proofs_of_best for design in honest), key=np.sum)
    level = [design for design in honest if not paired(top, design.proofs_of_best, len(honest)).is_clear]
    return min(level, key=lambda design: round(design.days_to_prove.mean()) if design.proves else math.inf)


def _luck(design: Design) -> float:
    """The standard deviation that visitors' luck gives one run's earnings."""
    ends = design.outcome.curves[-1].astype(float)
    return float(np.std(ends[REWARD] + ends[REGRET] - ends[IDEAL]))


def _why_earn(plan: Plan, design: Design) -> str:
    ships = f"It ships the best arm in {share_of_runs(design.ships_best)} of runs"
    if design.label == plan.classic.label:
        return f"No other design clearly earns more, and this one is the simplest. {ships}."
    proof = f"{'and' if design.proves >= _HOPELESS else 'but'} proves a winner in {share_of_runs(design.proves)}"
    if not design.keeps_its_word:
        proof = f"but calls a false winner among identical arms in {share_of_runs(design.false_calls)}"
    days = count(plan.scenario.days, "day")
    return f"Over {days} it earns {_gain(plan.scenario, design)} than the classic test. {ships}, {proof}."


def _why_too_thin(plan: Plan, design: Design) -> str:
    luck = f"Luck alone moves a run's total by about {number(_luck(plan.classic), 2)}."
    if not design.gain.is_clear:
        return f"No design clearly earns more than the classic test. {luck}"
    return (
        f"{design.label} does best, with {_gain(plan.scenario, design)} than the classic test, and ships the best "
        f"arm in {share_of_runs(design.ships_best)} of runs. {luck}"
    )


def _gain(scenario: Scenario, design: Design) -> str:
    gained, value = design.gain.rounded(design.gain.mean), scenario.value_per_conversion
    worth = f" (worth {number(gained * value)})" if value else ""
    return f"{number(gained)} more {units(scenario.reward).reward}{worth}"


def _be_sure(plan: Plan, design: Design) -> Choice:
    scenario, proves = plan.scenario, share_of_runs(design.proves)
    keenest = max((each for each in plan.designs if each.keeps_its_word), key=lambda each: each.proves, default=design)
    if design.proofs_of_best.mean() < _SURE_ENOUGH <= keenest.proves:
        reason = (
            f"{keenest.label} proves a winner in {share_of_runs(keenest.proves)} of runs, but ships the best arm in "
            f"{share_of_runs(keenest.ships_best)}. Beating the control so far is not the same as being best at the end."
        )
        return Choice(None, "A winner may not be the best", reason)
    if design.proves < _SURE_ENOUGH:
        best = f"{design.label} comes closest, and proves the winner in {proves} of runs."
        best = best if design.proves else "No design proved the winner in any run."
        return Choice(None, f"Not within {count(scenario.days, 'day')}", f"{best} {_remedy(scenario)}")
    days = design.days_to_prove
    when = f"on day {number(days[0])}" if np.ptp(days) == 0 else f"after {number(days.mean(), 2)} days on average"
    reason = (
        f"It proves a winner in {proves} of runs, {when}, and ships the best arm in "
        f"{share_of_runs(design.ships_best)}. If the arms are really identical, it calls a false winner in "
        f"{share_of_runs(design.false_calls)}."
    )
    return Choice(design, design.label, reason)


def _remedy(scenario: Scenario) -> str:
    size, lift = size_for(scenario, USUAL_POWER), detectable_lift(scenario)
    if size is None or size.days <= scenario.days:
        return "On the starting figures alone the traffic would do, so look at the arms' details." if size else ""
    options = [f"allow {_days(size)}", *["test fewer variants"] * (len(scenario.arms) > 2)]
    options += [f"try a bolder change, with a lift of {percent(lift, 2)}"] if lift else []
    return f"To reach {percent(USUAL_POWER)}, {listed(options, 'or')}."


def _sample_size(scenario: Scenario) -> str:
    usual, high = size_for(scenario, USUAL_POWER), size_for(scenario, HIGH_POWER)
    if not (usual and high):
        return "A classic A/B test has no sample size here, as the best variant starts level with the control."
    terms = [f"two-sided at {percent(confidence(scenario), 4)} confidence"]
    terms += [f"shared between {len(scenario.arms) - 1} variants"] * (len(scenario.arms) > 2)
    terms += [f"with {count(scenario.window_days, 'day')} of waiting for late results"] * (scenario.window_days > 0)
    return (
        f"A classic A/B test needs {usual.per_arm:,} visitors an arm ({_days(usual)}) for {percent(USUAL_POWER)} "
        f"power, or {high.per_arm:,} ({_days(high)}) for {percent(HIGH_POWER)}. That is {', '.join(terms)}."
    )


def _days(size: Size) -> str:
    return count(size.days, "day") if size.days <= 3650 else count(round(size.days / 365), "year")
