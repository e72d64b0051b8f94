from bandit_core.policies import Arm, IndexPolicy, Now, Real, Settings, parameter


class Greedy(IndexPolicy):
    """Always shows the arm that has done best so far.

    Rule: the highest mean. An unseen arm counts as start, or is tried first if that is not set.
    Use it when: you want to see what happens without exploration.
    Fails when: the best arm starts unluckily, as it is never tried again.
    """

    kind = "greedy"
    title = "Greedy"
    rank = 10

    start: float | None = parameter(None, -1e12, 1e12, "The estimate of an arm that is still unseen.", (0, 1))

    def tries_each_arm_first(self, reward: str) -> bool:
        return self.start is None

    @staticmethod
    def estimate(arm: Arm, now: Now, settings: Settings) -> Real:
        return arm.mean if arm.n > 0.0 else settings.start
