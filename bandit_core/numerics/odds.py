"""Draws and quantiles of the odds x / (1 − x) of a Beta(a, b): a ratio of two gamma variables.

Every posterior in the product is an increasing function of such odds.
"""

from bandit_core.numerics.jit import formula, helper
from bandit_core.numerics.maths import Real, exp, expm1, fma, larger, log, log1p, smaller, sqrt
from bandit_core.numerics.streams import Bits, direction, next_key, uniform

UNDECIDED = -1.0


@formula
def _propose(a: Real, b: Real, key: Bits, tag: Bits) -> tuple[Real, Real, Real, Real]:
    """Marsaglia and Tsang's (2000) proposal for both gammas: the odds, each one's step, and a uniform."""
    radius = -2 / 9 * log(uniform(key, tag))
    cosine, sine = direction(next_key(key), tag)
    step_a, step_b = cosine * sqrt(radius / (a - 1 / 3)), sine * sqrt(radius / (b - 1 / 3))
    root = (1.0 + step_a) / (1.0 + step_b)
    odds = (a - 1 / 3) / (b - 1 / 3) * root * root * root
    return odds, step_a, step_b, uniform(next_key(next_key(key)), tag)


@formula
def quick_odds(a: Real, b: Real, key: Bits, tag: Bits) -> Real:
    """A draw without branches, or UNDECIDED in the few cases that need `exact_odds`."""
    odds, step_a, step_b, chance = _propose(a, b, key, tag)
    square_a, square_b = step_a * step_a, step_b * step_b
    # An upper bound on the chance of rejection, which spares two logarithms.
    doubt = fma(a * square_a, square_a, b * square_b * square_b) * 0.75
    room = 1.0 + smaller(smaller(step_a, step_b), 0.0)
    return odds if (chance * room > doubt) & (smaller(a, b) >= 1.0) else UNDECIDED


@formula
def _log_acceptance(shape: Real, step: Real) -> Real:
    return (3.0 * shape - 1.0) * (log1p(step) - step * (1.0 - step * (0.5 - step / 3.0)))


@formula
def _exact_odds(a: Real, b: Real, key: Bits, tag: Bits) -> Real:
    # A shape below 1 is drawn as shape + 1, and scaled down by a power of a uniform.
    lifted_a, lifted_b = (a + 1.0 if a < 1.0 else a), (b + 1.0 if b < 1.0 else b)
    while True:
        odds, step_a, step_b, chance = _propose(lifted_a, lifted_b, key, tag)
        key = next_key(next_key(next_key(key)))
        acceptance = _log_acceptance(lifted_a, step_a) + _log_acceptance(lifted_b, step_b)
        if smaller(step_a, step_b) > -1.0 and log1p(-chance) < acceptance:
            break
    if smaller(a, b) >= 1.0:
        return odds
    shrink_a = log(uniform(key, tag)) / a if a < 1.0 else 0.0
    shrink_b = log(uniform(next_key(key), tag)) / b if b < 1.0 else 0.0
    return exp(smaller(larger(log(odds) + shrink_a - shrink_b, -70.0), 40.0))


@helper
def exact_odds(a: Real, b: Real, key: Bits, tag: Bits) -> Real:
    """Finish the draw that `quick_odds` left undecided, starting from the same proposal."""
    return _exact_odds(a, b, key, tag)


@formula
def normal_score(tail: Real) -> Real:
    """The z with `tail` above it, for tails up to a half, within 0.00045 (Abramowitz and Stegun 26.2.23)."""
    t = sqrt(-2.0 * log(tail))
    return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (
        1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308))
    )


@formula
def _towards_quantile(a: Real, b: Real, z: Real, shift: Real) -> Real:
    """One Newton step on the log-odds' distance from ln(a / b), by Barndorff-Nielsen's r* statistic."""
    total, rarer = a + b, smaller(a, b)
    # Work from the rarer side, where single precision holds, and step over the 0/0 at the centre.
    side = 1.0 if a <= b else -1.0
    nearest = 0.05 / sqrt(larger(rarer, 1.0))
    shift = shift if abs(shift) > nearest else (nearest if shift > 0.0 else -nearest)
    grown = rarer / total * expm1(side * shift)
    root = sqrt(2.0 * larger(total * log1p(grown) - rarer * side * shift, 1e-12))
    slope = abs((total - rarer) * grown / (1.0 + grown))
    r_star = root + log(slope / (root * sqrt(a / total * b))) / root
    step = (z - (r_star if shift > 0.0 else -r_star)) * root / slope
    return smaller(shift + smaller(larger(step, -4.0), 8.0), 40.0)


@formula
def upper_odds(a: Real, b: Real, tail: Real) -> Real:
    """The odds that are exceeded with chance `tail`, for tails up to a half."""
    z = normal_score(tail)
    each = z / sqrt(1.0 / a + 1.0 / b)
    shift = smaller(2.0 * log1p(0.5 * each / a) + each / b * (1.0 + 0.25 * each / b), 40.0)
    shift = _towards_quantile(a, b, z, _towards_quantile(a, b, z, _towards_quantile(a, b, z, shift)))
    return a / b * exp(shift)
