"""Short ways to build scenarios, and to compare estimates."""

import math

import numpy as np

from bandit_core import Scenario, simulate

DAILY = {"traffic": {"per_day": 1000}, "allocation": {"update_every": "day", "floor": 0.01}, "visitors": 28_000}


def scenario_of(arms, *policies, **settings):
    """An arm is a rate or a table; a policy is a kind or a table."""
    arms = [arm if isinstance(arm, dict) else {"rate": arm} for arm in arms]
    return Scenario.from_dict(
        {
            "arms": [{"name": f"Arm {k + 1}"} | arm for k, arm in enumerate(arms)],
            "policies": [{"kind": policy} if isinstance(policy, str) else policy for policy in policies],
            **settings,
        }
    )


def outcome_of(arms, policy, **settings):
    return simulate(scenario_of(arms, policy, **settings)).outcomes[0]


def standard_error(values):
    return np.std(values, ddof=1) / math.sqrt(len(values))


def assert_mean(values, expected, expected_error=0.0):
    """Within four combined standard errors."""
    assert abs(np.mean(values) - expected) <= 4 * math.hypot(standard_error(values), expected_error) + 1e-9


def assert_same_mean(values, others):
    assert_mean(values, np.mean(others), standard_error(others))


def assert_share(hits, trials, expected):
    assert np.all(np.abs(hits / trials - expected) <= 4 * np.sqrt(expected * (1 - expected) / trials) + 1e-9)
