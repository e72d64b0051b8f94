from bandit_core.policies import Arm, Now, Real, Settings, WeightsPolicy, parameter


class Softmax(WeightsPolicy):
    """Gives better-looking arms more traffic, smoothly.

    Rule: a chance proportional to exp(mean / temperature).
    Use it when: you know the size of the gaps that matter, and want no sudden swings.
    Fails when: the temperature doesn't suit the gaps. It also ignores how much data each arm has.
    """

    kind = "softmax"
    title = "Softmax"
    rank = 13

    temperature: float = parameter(0.1, 1e-9, 1e12, "A lead of this size earns 2.7 times the traffic.", (0.002, 0.5))

    @staticmethod
    def preference(arm: Arm, now: Now, settings: Settings) -> Real:
        return arm.mean / settings.temperature
