"""Which designs lead on each aim, allowing for the luck of the runs."""

import math

import numpy as np

from bandit_core.planning.plans import Design, Plan
from bandit_core.planning.sizing import USUAL_POWER, size_for
from bandit_core.report.differences import gain, paired

# Shares of runs that prove a winner.
SURE_ENOUGH = 0.75  # the usual power, less what luck may take from its measurement
HOPELESS = 0.5
_WORTHWHILE = 1 / 3  # of the classic test's regret, saved


def top_earner(plan: Plan) -> Design:
    return max(plan.designs, key=lambda design: design.gain.mean)


def earner(plan: Plan) -> Design:
    """The simplest design that can't be told from the top earner. It must clearly beat the classic test, or be it."""
    top, rivals = top_earner(plan), len(plan.designs) - 1
    candidates = [design for design in plan.designs if design is plan.classic or design.gain.low > 0]
    return next((design for design in candidates if not gain(top.outcome, design.outcome, rivals).is_clear), top)


def keenest(plan: Plan) -> Design:
    """The honest design that most often proves a winner, whether or not that arm ends up best."""
    return max(_honest(plan), key=lambda design: design.proves)


def surest(plan: Plan) -> list[Design]:
    """The honest designs that prove the best arm about as often as any."""
    honest = _honest(plan)
    top = max((design.proofs_of_best for design in honest), key=np.sum)
    level = [design for design in honest if not paired(top, design.proofs_of_best, len(honest)).is_clear]
    return [design for design in level if design.proofs_of_best.mean() >= SURE_ENOUGH] or level


def prover(plan: Plan) -> Design:
    """The soonest of the surest. A tie goes to the earner, so that one design serves both aims."""
    favourite = earner(plan)

    def lateness(design: Design) -> tuple[float, bool]:
        return round(design.days_to_prove.mean()) if design.proves else math.inf, design is not favourite

    return min(surest(plan), key=lateness)


def is_too_thin(plan: Plan) -> bool:
    """Whether a test needs more days than there are, and no design proves or saves much."""
    size = size_for(plan.scenario, USUAL_POWER)
    has_time = size is not None and size.days <= plan.scenario.days
    saves_much = top_earner(plan).gain.mean >= _WORTHWHILE * plan.classic.outcome.regret.mean()
    return not has_time and not saves_much and keenest(plan).proves < HOPELESS


def _honest(plan: Plan) -> list[Design]:
    return [design for design in plan.designs if design.keeps_its_word] or [plan.classic]
