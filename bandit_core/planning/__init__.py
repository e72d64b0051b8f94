"""Bandit or A/B test? A product manager's question, the designs that answer it, and which to choose."""

from bandit_core.planning.advice import advise
from bandit_core.planning.designs import with_designs
from bandit_core.planning.plans import Plan, plan
from bandit_core.planning.question import Question
from bandit_core.planning.sizing import sample_size

__all__ = ["Plan", "Question", "advise", "plan", "sample_size", "with_designs"]
