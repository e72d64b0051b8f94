from bandit_core.policies import Arm, IndexPolicy, Now, Real, Settings, expm1, formula, log, log1p, sqrt


@formula
def _refined(step: Real, mean: Real, level: Real) -> Real:
    """One Newton step towards KL(mean, q) = level, where 1 − q = (1 − mean)·exp(−step)."""
    gain = (mean - 1.0) * expm1(-step)
    divergence = (1.0 - mean) * step - mean * log1p(gain / mean)
    return step - (divergence - level) * (mean + gain) / gain


class KlUcb(IndexPolicy):
    """UCB with a bound that fits conversion rates, however low they are.

    Rule: the highest q with n · KL(mean, q) ≤ ln t. For amounts, KL is that of normal rewards.
    Use it when: rates are low, and you want a rule with no randomness and no prior.
    Fails when: updates are rare, as each whole batch goes to one arm.
    Paper: Garivier and Cappé (2011).
    """

    kind = "kl-ucb"
    title = "KL-UCB"
    rank = 23

    @staticmethod
    def bonus(arm: Arm, now: Now, settings: Settings) -> Real:
        level = max(log(now.t), 1e-6) / arm.n
        if not now.conversions:
            return now.spread * sqrt(0.5 * level)
        mean = min(max(arm.mean, 1e-15), 1.0 - 1e-7)
        scaled = level / (1.0 - mean)
        step = _refined(_refined(sqrt(2.0 * mean * scaled) + scaled, mean, level), mean, level)
        return (arm.mean - 1.0) * expm1(-step)
