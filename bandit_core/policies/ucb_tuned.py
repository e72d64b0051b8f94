from bandit_core.policies import Arm, IndexPolicy, Now, Real, Settings, log, sqrt


class UcbTuned(IndexPolicy):
    """UCB1 with a smaller bonus for arms whose rewards vary little.

    Rule: the highest mean + √(ln t / n · min(1/4, variance + √(2 ln t / n))).
    Use it when: you want UCB1's simplicity with far less exploring.
    Fails when: rates are very low, where the bonus is still too wide. It has no proved guarantee.
    Paper: Auer, Cesa-Bianchi and Fischer (2002).
    """

    kind = "ucb-tuned"
    title = "UCB-tuned"
    rank = 21

    @staticmethod
    def bonus(arm: Arm, now: Now, settings: Settings) -> Real:
        doubt = log(now.t) / arm.n
        variance = arm.variance / (now.spread * now.spread) + sqrt(2.0 * doubt)
        return now.spread * sqrt(doubt * min(0.25, variance))
