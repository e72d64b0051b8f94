"""The optional rules that run at each update, one lane at a time: `learn` and `ships`."""

import math
from typing import Any

from bandit_core.engine.reserving import blend
from bandit_core.engine.state import NOBODY, SEEN, Block, lanes_of
from bandit_core.engine.view import clock_of, named, now_at
from bandit_core.numerics.jit import helper
from bandit_core.numerics.posterior import TOTAL, N
from bandit_core.numerics.streams import TIE, bits, key_for
from bandit_core.policies import Now, Update

rules: Any = None
learns = False


def learn(block: Block) -> None:
    run, arms, seen, news = block.run[0], block.arms, block.books[SEEN], block.books[block.run[0].news_book]
    clock, settings = clock_of(run), named(rules, run.exact_settings)
    if learns:
        blend(run, arms)
    for lane in lanes_of(run):
        if not learns and run.shipped[lane] != NOBODY:
            continue
        counted = arrived = 0.0
        for k in range(len(arms)):
            counted, arrived = counted + seen[N, k, lane], arrived + news[N, k, lane]
        tallies = seen[:, :, lane], news[:, :, lane], block.memory[:, :, lane]
        update = Update(*tallies, arms.traffic[:, lane], arms.is_open, counted, arrived)
        spread, conversions = now_at(rules.family, clock, run, lane)[3:]
        now = Now(float(run.t + 1), float(run.horizon), float(run.open_arms), spread, conversions)
        rules.learn(update, now, settings)
        if run.shipped[lane] == NOBODY and rules.ships(update, now, settings):
            run.shipped[lane] = _leader(run, arms, update.seen, lane)


@helper
def _leader(run: Any, arms: Any, seen: Any, lane: int) -> int:
    """The open arm with the highest mean, with ties broken at random."""
    leader, highest = NOBODY, (-math.inf, -1)
    for k in range(len(arms)):
        mean = seen[TOTAL, k] / seen[N, k] if seen[N, k] > 0.0 else -math.inf
        standing = mean, int(bits(key_for(run.seed, TIE, run.t, 2 * len(arms) + k), run.tag[lane]))
        if arms[k].is_open and standing > highest:
            leader, highest = k, standing
    return leader
