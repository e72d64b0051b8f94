"""Stopping rules: at each check, bring the lifts up to date and see whether to call a winner."""

import math
from typing import Any

from bandit_core.engine.state import (
    BANKED_TRUTH,
    FIXED_HORIZON,
    JUDGED,
    LIFT,
    MARGIN,
    NOBODY,
    POOLED,
    SCORE,
    TRUE_LIFT,
    TRUTH,
    VARIANCE,
    WEIGHT,
    Block,
    lanes_of,
)
from bandit_core.engine.view import clock_of, posterior_at
from bandit_core.inference.contest import COARSE, enter, sweep
from bandit_core.inference.sequential import (
    PERIOD_VISITORS_PER_ARM,
    Comparison,
    Sample,
    always_valid_margin,
    compare,
    fixed_margin,
)
from bandit_core.numerics.jit import helper, inline
from bandit_core.numerics.posterior import CONVERSION, NORMAL, SQUARES, TOTAL, N, Posterior, mean_of

CONTROL = 0


def judge_by_lifts(block: Block) -> None:
    """Call the best-looking arm proved better than the control, or the control once it beats all others."""
    run, arms, ledger = block.run[0], block.arms, block.ledger
    may_call = _update_lifts(block) and (run.rule != FIXED_HORIZON or run.t == run.horizon)
    for lane in lanes_of(run) if may_call else range(0):
        if run.called[lane] != NOBODY:
            continue
        winner, highest, control_wins = NOBODY, 0.0, arms[CONTROL].is_open
        for k in range(1, len(arms)):
            lift, margin = ledger[LIFT, k, lane], ledger[MARGIN, k, lane]
            if arms[k].is_open:
                control_wins &= lift < -margin
                if lift > margin and lift > highest:
                    winner, highest = k, lift
        if winner != NOBODY:
            _call(run, lane, winner, ledger[TRUTH, winner, lane] <= ledger[TRUTH, CONTROL, lane])
        elif control_wins:
            _call(run, lane, CONTROL, _has_a_match(arms, ledger, CONTROL, lane))


def judge_by_chance(block: Block) -> None:
    """The naive rule: call an arm once it is likely enough to be best, or to be nearly as good."""
    run, arms, clock = block.run[0], block.arms, clock_of(block.run[0])
    for lane in lanes_of(run) if _update_lifts(block) else range(0):
        if run.called[lane] != NOBODY:
            continue
        entrants, count = block.entrants[: run.open_arms], 0
        for k in range(len(arms)):
            if arms[k].is_open:
                enter(entrants[count], k, posterior_at(run.family, clock, run, arms[k], lane))
                count += 1
        sweep(entrants, run.family, COARSE)
        leader = entrants[0]
        for entrant in entrants:
            leader = entrant if entrant.chance > leader.chance else leader
        if leader.chance < run.confidence and run.value_remaining > 0.0:
            # Little value remains exactly when the leader, raised by that much, is likely best.
            _raise_by(leader, run.family, run.value_remaining)
            sweep(entrants, run.family, COARSE)
        if leader.chance >= run.confidence:
            _call(run, lane, leader.arm, _has_a_match(arms, block.ledger, leader.arm, lane))


@inline
def _raise_by(entrant: Any, family: int, share: float) -> None:
    mean = mean_of(Posterior(family, entrant.a, entrant.b, entrant.centre, entrant.scale))
    if family == NORMAL:
        entrant.centre += share * abs(mean)
    elif family == CONVERSION:
        entrant.scale = (1.0 + share) * (1.0 - mean) / max(1.0 - (1.0 + share) * mean, 1e-12)
    else:
        entrant.scale *= 1.0 + share


@inline
def _call(run: Any, lane: int, winner: int, is_wrong: bool) -> None:
    run.called[lane] = run.winner[lane] = winner
    run.called_at[lane], run.wrong[lane] = run.t, is_wrong


@inline
def _has_a_match(arms: Any, ledger: Any, winner: int, lane: int) -> bool:
    matched = False
    for k in range(len(arms)):
        matched |= k != winner and arms[k].is_open and ledger[TRUTH, k, lane] >= ledger[TRUTH, winner, lane]
    return matched


@inline
def _period(counted: Any, judged: Any, k: int, lane: int) -> Sample:
    squares = min(SQUARES, len(counted) - 1)  # a conversion is its own square
    return Sample(
        counted[N, k, lane] - judged[N, k, lane],
        counted[TOTAL, k, lane] - judged[TOTAL, k, lane],
        counted[squares, k, lane] - judged[squares, k, lane],
    )


@helper
def _update_lifts(block: Block) -> bool:
    """Close the period in the lanes that are still running, and say whether a call is allowed yet."""
    run, ledger, arms = block.run[0], block.ledger, len(block.arms)
    counted, judged = block.books[run.judged_book], block.books[JUDGED]
    for lane in lanes_of(run):
        visitors = 0.0
        for k in range(arms):
            visitors += counted[N, k, lane] - judged[N, k, lane]
        is_thin = visitors < PERIOD_VISITORS_PER_ARM * run.open_arms and run.t < run.horizon
        if run.called[lane] != NOBODY or is_thin:
            continue
        control = _period(counted, judged, CONTROL, lane)
        for k in range(arms):
            period = compare(_period(counted, judged, k, lane), control)
            ledger[SCORE, k, lane] += period.score
            ledger[VARIANCE, k, lane] += period.variance
            ledger[WEIGHT, k, lane] += period.weight
            _write_lift(run, ledger, counted, k, lane)
            for row in range(len(counted)):
                judged[row, k, lane] = counted[row, k, lane]
    return bool(run.open_arms > 1 and block.timeline[run.event].day >= run.min_days - 1e-9)


@inline
def _write_lift(run: Any, ledger: Any, counted: Any, k: int, lane: int) -> None:
    """The lift within periods, the naive pooled one, and the true one averaged over the run so far."""
    sums = Comparison(ledger[SCORE, k, lane], ledger[VARIANCE, k, lane], ledger[WEIGHT, k, lane])
    ledger[LIFT, k, lane] = sums.score / sums.weight if sums.weight > 0.0 else math.nan
    if run.rule == FIXED_HORIZON:
        ledger[MARGIN, k, lane] = fixed_margin(sums, run.z)
    elif k != CONTROL:
        ledger[MARGIN, k, lane] = always_valid_margin(sums, run.tuning, run.error)
    control = counted[TOTAL, CONTROL, lane] / counted[N, CONTROL, lane]
    ledger[POOLED, k, lane] = counted[TOTAL, k, lane] / counted[N, k, lane] - control
    banked = ledger[BANKED_TRUTH, k, lane] - ledger[BANKED_TRUTH, CONTROL, lane]
    recent = (ledger[TRUTH, k, lane] - ledger[TRUTH, CONTROL, lane]) * (run.t - run.banked_at)
    ledger[TRUE_LIFT, k, lane] = (banked + recent) / run.t
