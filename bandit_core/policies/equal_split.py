import numpy as np
from numpy.typing import NDArray

from bandit_core.policies import WeightsPolicy


class EqualSplit(WeightsPolicy):
    """Splits traffic evenly for ever: the A/B test that never ends.

    Rule: each visitor sees an arm chosen uniformly at random.
    Use it when: you need proof, or a clean estimate for every arm.
    Fails when: losing arms are costly, as they keep their full share to the end.
    """

    kind = "equal-split"
    title = "Equal split"
    rank = 1

    def tries_each_arm_first(self, reward: str) -> bool:
        return False

    def fixed_shares(self, arms: int) -> NDArray[np.float64]:
        return np.full(arms, 1 / arms)
