"""Posteriors for several arms at once, and the figures read from them."""

from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray
from scipy import special

from bandit_core.inference.contest import ENTRANT, FINE, sweep
from bandit_core.numerics.jit import compiled
from bandit_core.numerics.posterior import (
    CONVERSION,
    NORMAL,
    Evidence,
    Pooled,
    Posterior,
    mean_of,
    pool,
    posterior_of,
    scatter_of,
    value_at,
)

Floats = NDArray[np.float64]
_SWEEP = types.float64(from_dtype(ENTRANT)[::1], types.int64, types.float64)


class Standing(NamedTuple):
    chance_best: Floats
    expected_loss: Floats  # the reward a visitor that is given up, on average, by choosing this arm


def posteriors(
    family: int, n: Floats, total: Floats, squares: Floats, wins: Floats, prior: tuple[float, float] = (1, 1)
) -> Posterior:
    """One posterior an arm, from tallies whose first axis is the arm."""
    scatter, pooled = 0, Pooled(0, 0, 0)
    if family != CONVERSION:  # which needs no scale
        scatter, all_n, all_total = scatter_of(n, total, squares), n.sum(axis=0), total.sum(axis=0)
        together = Evidence(all_n, all_total, scatter_of(all_n, all_total, squares.sum(axis=0)), wins.sum(axis=0))
        pooled = pool(together, np.sum(scatter, axis=0), (n > 0).sum(axis=0))
    _, *numbers = posterior_of(family, Evidence(n, total, scatter, wins), pooled, *prior)
    return Posterior(family, *np.broadcast_arrays(*numbers))


def only(posterior: Posterior, arms: Any) -> Posterior:
    """The posteriors of some of the arms."""
    return Posterior(posterior.family, *(numbers[arms] for numbers in posterior[1:]))


def quantile(posterior: Posterior, level: Any) -> Floats:
    """Exact quantiles. `level` broadcasts against the arms."""
    a, b = posterior.a, posterior.b
    below, above = special.betaincinv(a, b, level), special.betainccinv(b, a, level)
    return np.asarray(value_at(posterior, below / np.maximum(above, 1e-300)))


def interval(posterior: Posterior, confidence: float = 0.95) -> tuple[Floats, Floats]:
    tails = np.array([1 - confidence, 1 + confidence]) / 2
    low, high = quantile(posterior, tails.reshape(2, *[1] * np.ndim(posterior.a)))
    return low, high


def density(posterior: Posterior, values: Floats) -> Floats:
    """The density at `values`, which broadcast against the arms."""
    family, a, b, centre, scale = posterior
    if family == NORMAL:
        z = (values - centre) / scale
        logs = -(a + 0.5) * np.log1p(z * z / (2 * a)) - special.betaln(a, 0.5) - np.log(np.sqrt(2 * a) * scale)
    elif family == CONVERSION:
        logs = special.xlogy(a - 1, values) + special.xlog1py(b - 1, -values) - special.betaln(a, b)
    else:
        odds = values / scale
        logs = special.xlogy(a - 1, odds) - (a + b) * np.log1p(odds) - special.betaln(a, b) - np.log(scale)
    return np.asarray(np.exp(logs))


def standing(posterior: Posterior) -> Standing:
    entrants = np.zeros(len(posterior.a), ENTRANT)
    for name in ("a", "b", "centre", "scale"):
        entrants[name] = getattr(posterior, name)
    expected_best = compiled(sweep, _SWEEP, entry=True)(entrants, posterior.family, FINE)
    return Standing(entrants["chance"].copy(), np.maximum(expected_best - mean_of(posterior), 0))
