"""What is believed about an arm's mean reward. docs/methods.md gives the models.

These formulas serve kernels, one number at a time, and Python, whole arrays at a time.
"""

from typing import NamedTuple

from bandit_core.numerics.jit import formula
from bandit_core.numerics.maths import Real, larger, smaller, sqrt
from bandit_core.numerics.odds import upper_odds

CONVERSION, NORMAL, REVENUE = range(3)
FAMILIES = {"conversion": CONVERSION, "normal": NORMAL, "revenue": REVENUE}

# The rows of a tally. A tally of conversions has only the first two, as the rest would repeat TOTAL.
N, TOTAL, SQUARES, WINS = range(4)


class Evidence(NamedTuple):
    """One arm's data."""

    n: Real
    total: Real
    scatter: Real  # the sum of squared distances from the arm's mean
    wins: Real  # conversions, orders, or rewards that reached a threshold


class Pooled(NamedTuple):
    """All arms' data together. It gives amounts a scale, so that cents and dollars behave alike."""

    mean: Real
    variance: Real  # of one visitor's reward, within an arm
    order: Real  # the mean of the rewards that were wins


class Posterior(NamedTuple):
    """A distribution that `value_at` maps from the odds of a Beta(a, b)."""

    family: int
    a: Real
    b: Real
    centre: Real
    scale: Real


@formula
def scatter_of(n: Real, total: Real, squares: Real) -> Real:
    return larger(squares - total * total / larger(n, 1e-30), 0.0)


@formula
def pool(together: Evidence, within: Real, arms_seen: Real) -> Pooled:
    """Pool all visitors, given the sum of the arms' own scatters.

    The spread of all rewards counts as one extra observation, so the variance is never zero.
    """
    mean = together.total / larger(together.n, 1e-30)
    guess = together.scatter / larger(together.n, 1e-30)
    guess = guess + (guess <= 1e-14 * mean * mean) * (mean * mean + (mean == 0.0))
    # Once its orders have been forgotten, a total holds only rounding error.
    order = (together.wins > 0.0) * together.total / larger(together.wins, 1e-30)
    return Pooled(mean, (within + guess) / (larger(together.n - arms_seen, 0.0) + 1.0), order + (order <= 0.0))


@formula
def posterior_of(family: int, seen: Evidence, pooled: Pooled, successes: Real, failures: Real) -> Posterior:
    """The posterior after `seen`, from a prior of so many successes and failures."""
    a, b = successes + seen.wins, failures + (seen.n - seen.wins)
    if family == CONVERSION:
        return Posterior(family, a, b, 0.0, 1.0)
    if family == NORMAL:
        return _student(seen, pooled)
    return _rate_times_order(a, b, seen, pooled)


@formula
def _student(seen: Evidence, pooled: Pooled) -> Posterior:
    """Student's t, with the arm's variance shrunk towards the pooled one by two observations."""
    n = larger(seen.n, 0.01)
    centre = (seen.total + (n - seen.n) * pooled.mean) / n
    degrees = larger(seen.n, 1.0) + 1.0
    error = sqrt((seen.scatter + 2.0 * pooled.variance) / degrees) / sqrt(n)
    return Posterior(NORMAL, 0.5 * degrees, 0.5 * degrees, centre, larger(error, 1e-9 * abs(centre)))


@formula
def _rate_times_order(a: Real, b: Real, seen: Evidence, pooled: Pooled) -> Posterior:
    """A gamma that matches the purchase rate's Beta, times an inverse gamma for the mean order."""
    order = (seen.total + pooled.order) / (seen.wins + 1.0)
    mean_order, mean = seen.total / larger(seen.wins, 1e-30), seen.total / larger(seen.n, 1e-30)
    order_scatter = larger(seen.scatter - seen.total * (mean_order - mean), 0.0)
    variation = (order_scatter / (order * order) + 2.0) / (larger(seen.wins, 1.0) + 1.0)
    rate_shape, order_shape = a * (a + b + 1.0) / b, 2.0 + (seen.wins + 1.0) / variation
    rate_shape, order_shape = smaller(rate_shape, 1e10), smaller(order_shape, 1e10)
    scale = a / (a + b) * order * ((order_shape - 1.0) / rate_shape)
    return Posterior(REVENUE, rate_shape, order_shape, 0.0, scale)


@formula
def value_at(posterior: Posterior, odds: Real) -> Real:
    """The mean reward that these odds stand for."""
    if posterior.family == CONVERSION:
        return odds / (1.0 + odds)
    if posterior.family == REVENUE:
        return posterior.scale * odds
    return posterior.centre + posterior.scale * sqrt(0.5 * posterior.a / odds) * (odds - 1.0)


@formula
def mean_of(posterior: Posterior) -> Real:
    if posterior.family == CONVERSION:
        return posterior.a / (posterior.a + posterior.b)
    if posterior.family == REVENUE:
        return posterior.scale * (posterior.a / (posterior.b - 1.0))
    return posterior.centre


@formula
def variance_of(posterior: Posterior) -> Real:
    """For Student's t this is the squared standard error, which is finite however few the data."""
    a, b, mean = posterior.a, posterior.b, mean_of(posterior)
    if posterior.family == CONVERSION:
        return mean * (b / (a + b)) / (a + b + 1.0)
    if posterior.family == REVENUE:
        return mean * mean * ((a + b - 1.0) / a / larger(b - 2.0, 1e-6))
    return posterior.scale * posterior.scale


@formula
def upper_quantile(posterior: Posterior, tail: Real) -> Real:
    """The value that the mean reward exceeds with chance `tail`, or the median for a larger tail."""
    return value_at(posterior, upper_odds(posterior.a, posterior.b, smaller(tail, 0.5)))
