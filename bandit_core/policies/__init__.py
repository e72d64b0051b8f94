"""One file a policy. Everything that a policy file needs can be imported from here."""

from bandit_core.numerics.jit import formula
from bandit_core.numerics.maths import Real, exp, expm1, inverse_sqrt, log, log1p, sqrt
from bandit_core.numerics.posterior import TOTAL, N, Posterior, mean_of, upper_quantile, variance_of
from bandit_core.policies._catalogue import catalogue
from bandit_core.policies._contract import (
    NEVER,
    Arm,
    IndexPolicy,
    Now,
    Policy,
    PosteriorPolicy,
    Prior,
    Settings,
    Update,
    WeightsPolicy,
    parameter,
)

__all__ = [
    "NEVER",
    "TOTAL",
    "Arm",
    "IndexPolicy",
    "N",
    "Now",
    "Policy",
    "Posterior",
    "PosteriorPolicy",
    "Prior",
    "Real",
    "Settings",
    "Update",
    "WeightsPolicy",
    "catalogue",
    "exp",
    "expm1",
    "formula",
    "inverse_sqrt",
    "log",
    "log1p",
    "mean_of",
    "parameter",
    "sqrt",
    "upper_quantile",
    "variance_of",
]
