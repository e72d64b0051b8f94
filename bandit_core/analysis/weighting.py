"""Propensity weighting: what a fixed split would have earned, from a log made under another."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from bandit_core.data.table import Floats
from bandit_core.engine.outcome import Figure


class Estimate(NamedTuple):
    """A mean reward a visitor, and its standard error."""

    mean: float
    se: float

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        margin = float(ndtri((1 + confidence) / 2)) * self.se
        return self.mean - margin, self.mean + margin

    def figure(self) -> Figure:
        low, high = self.interval(0.9)
        return Figure(self.mean, self.se, low, self.mean, high)


class Weighted(NamedTuple):
    ips: Estimate  # unbiased
    self_normalised: Estimate  # steadier, at the cost of a slight bias
    effective_sample_size: float


def weighted(rewards: Floats, weights: Floats) -> Weighted:
    """`weights` is each row's share under the new split, over its propensity. Some must be above zero."""
    terms, n, total = weights * rewards, len(rewards), weights.sum()
    mean = float(terms.sum() / total)
    return Weighted(
        Estimate(float(terms.mean()), float(terms.std(ddof=1)) / math.sqrt(n)),
        Estimate(mean, float(np.linalg.norm(terms - weights * mean) / total)),
        float(total**2 / (weights**2).sum()),
    )
