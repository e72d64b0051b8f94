from bandit_core.policies import Arm, IndexPolicy, Now, Real, Settings, inverse_sqrt, log, parameter, sqrt


class Ucb1(IndexPolicy):
    """Gives each arm the benefit of the doubt, and shows the most promising.

    Rule: the highest mean + √(exploration · ln t / n), which is Hoeffding's bound.
    Use it when: rates are large and far apart, and you want a guarantee without a prior.
    Fails when: rates are a few percent. The bonus then dwarfs the gaps, and it nears an equal split.
    Paper: Auer, Cesa-Bianchi and Fischer (2002).
    """

    kind = "ucb1"
    title = "UCB1"
    rank = 20

    exploration: float = parameter(2.0, 0, 1000, "The size of the bonus for little-tried arms.", (0.01, 4))

    @staticmethod
    def bonus(arm: Arm, now: Now, settings: Settings) -> Real:
        return now.spread * sqrt(settings.exploration * log(now.t)) * inverse_sqrt(arm.n)
