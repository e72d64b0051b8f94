"""Exploring against exploiting: one problem, at every level of exploration."""

from bandit_core.scenario import Scenario

EPSILONS = (0.0, 0.01, 0.05, 0.1, 0.2, 0.5, 1.0)


def scenario(*epsilons: float) -> Scenario:
    """Short, so that exploring too little and too much both show on one chart."""
    policies = [{"kind": "epsilon-greedy", "epsilon": epsilon} for epsilon in epsilons]
    return Scenario.preset("three-ads").replace(visitors=1000, policies=policies)
