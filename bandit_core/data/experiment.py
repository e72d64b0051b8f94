"""The result of reading: each arm's counts, period by period."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np

from bandit_core.data.errors import DataError
from bandit_core.data.options import Options
from bandit_core.data.table import Floats, Integers

Shape = Literal["totals", "visitor-log", "column-an-arm"]


@dataclass(frozen=True, eq=False)
class VisitorLog:
    """The arm that each visitor saw and what came of it, in time order (file order without dates)."""

    arms: Integers  # indices into `Experiment.arms`
    rewards: Floats
    propensities: Floats | None


@dataclass(frozen=True, eq=False)
class RewardMatrix:
    """What each visitor would do on every arm, in the same order. Rows with a blank are left out."""

    rewards: Floats  # (visitors, arms)


@dataclass(frozen=True, eq=False)
class Experiment:
    """The four count arrays have shape (periods, arms), and hold each period's own counts."""

    arms: tuple[str, ...]  # the control first, then in the file's order
    reward: Literal["conversion", "amount"]
    shape: Shape
    visitors: Floats
    conversions: Floats  # outcomes other than zero
    total: Floats
    sum_of_squares: Floats
    dates: tuple[date, ...] | None  # one a period; None without dates, and for periods such as "Day 3"
    largest: Floats  # (arms,): the largest single outcome
    smallest: Floats
    planned: Floats | None  # (periods, arms): the propensities, if each held for a whole period; NaN for no rows
    skipped: Mapping[str, int]  # rows, by reason
    notes: tuple[str, ...]
    options: Options  # as given, with the guesses filled in
    people: int | None = None  # how many different visitors a log's rows come from, if its ids repeat
    _build_log: Callable[[], VisitorLog | RewardMatrix] | None = field(default=None, repr=False)

    @property
    def skipped_rows(self) -> int:
        return sum(self.skipped.values())

    @property
    def steady_propensities(self) -> Floats | None:
        """Each arm's propensity, if it never changed."""
        if self.planned is None:
            return None
        low, high = np.nanmin(self.planned, axis=0), np.nanmax(self.planned, axis=0)
        return high if np.allclose(low, high, rtol=1e-3, atol=0) else None

    def log(self) -> VisitorLog | RewardMatrix:
        """The visitors one by one, for replay. Built anew on each call."""
        if self._build_log is None:
            raise DataError("Replay needs a row for each visitor, and this data holds totals.")
        return self._build_log()
