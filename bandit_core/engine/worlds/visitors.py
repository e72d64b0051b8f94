"""Simulated visitors, one at a time in every lane."""

import math
from typing import Any

import numpy as np

from bandit_core.engine.reserving import overrule
from bandit_core.engine.state import ARM_BITS, FRESH, SEEN, TRUTH, Block, lanes_of
from bandit_core.numerics.jit import inline
from bandit_core.numerics.posterior import NORMAL, SQUARES, TOTAL, WINS, N
from bandit_core.numerics.streams import AMOUNT, OUTCOME, bits, key_for, normal

_MOST_ARMS_UNDER_A_MASK = 6  # up to here, a vector pass over every arm beats picking out the chosen one


@inline
def assign(run: Any, arms: Any, entrants: Any, choose: Any) -> None:
    """Decide the next visitor's arm, and draw the luck that they bring to whichever arm it is."""
    choose(run, arms, entrants)
    run.overruled = False
    if run.reserving:
        overrule(run, arms)
    key = key_for(run.seed, OUTCOME, run.t, 0)
    for lane in lanes_of(run):
        run.choice[lane] &= np.int32(ARM_BITS)
        run.luck[lane] = bits(key, run.tag[lane])


@inline
def tally(fresh: Any, k: int, lane: int, reward: float, threshold: float) -> None:
    """`threshold` is NaN unless the policy has one. Then every reward but zero is a win."""
    fresh[N, k, lane] += 1.0
    fresh[TOTAL, k, lane] += reward
    if len(fresh) > SQUARES:
        fresh[SQUARES, k, lane] += reward * reward
        fresh[WINS, k, lane] += reward != 0.0 if math.isnan(threshold) else reward >= threshold


def sprint(block: Block, choose: Any) -> None:
    """Conversions, counted straight into what the policy sees: an update a visitor, all in this loop."""
    run, arms, fresh, seen = block.run[0], block.arms, block.books[FRESH], block.books[SEEN]
    zero, one = np.float32(0), np.float32(1)
    while run.t < run.until:
        assign(run, arms, block.entrants, choose)
        run.t = run.updated_at = run.t + 1
        if len(arms) > _MOST_ARMS_UNDER_A_MASK:
            for lane in lanes_of(run):
                arm = arms[np.uint32(run.choice[lane])]
                arm.n[lane] += one
                arm.total[lane] += np.float32(run.luck[lane] <= arm.cutoff[lane])
            continue
        for k in range(len(arms)):
            arm = arms[k]
            for lane in lanes_of(run):
                shown = one if run.choice[lane] == np.int32(k) else zero
                arm.n[lane] += shown
                arm.total[lane] += shown if run.luck[lane] <= arm.cutoff[lane] else zero
    for k in range(len(arms)):
        for lane in lanes_of(run):
            fresh[N, k, lane] = arms[k].n[lane] - seen[N, k, lane]
            fresh[TOTAL, k, lane] = arms[k].total[lane] - seen[TOTAL, k, lane]


def serve_conversions(block: Block, choose: Any) -> None:
    run, arms, fresh = block.run[0], block.arms, block.books[FRESH]
    while run.t < run.until:
        assign(run, arms, block.entrants, choose)
        for lane in lanes_of(run):
            k = np.uint32(run.choice[lane])
            fresh[N, k, lane] += 1.0
            fresh[TOTAL, k, lane] += run.luck[lane] <= arms[k].cutoff[lane]
        run.t += 1


def serve_amounts(block: Block, choose: Any) -> None:
    run, arms, fresh, truth = block.run[0], block.arms, block.books[FRESH], block.ledger[TRUTH]
    noise = run.left
    while run.t < run.until:
        assign(run, arms, block.entrants, choose)
        key = key_for(run.seed, AMOUNT, run.t, 0)
        for lane in lanes_of(run):
            noise[lane] = normal(key, run.tag[lane])
        for lane in lanes_of(run):
            k = run.choice[lane]
            if run.reward == NORMAL:
                reward = truth[k, lane] + arms[k].sd * noise[lane]
            elif run.luck[lane] > arms[k].cutoff[lane]:
                reward = 0.0
            else:
                reward = arms[k].order_mean * math.exp(arms[k].sd * (noise[lane] - arms[k].sd / 2))
            tally(fresh, k, lane, reward, run.threshold)
        run.t += 1
