"""Made-up files to try the product on, one for each common shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

_Rows = Iterator[tuple[object, ...]]


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    description: str
    _rows: Callable[[np.random.Generator], _Rows]

    def file(self) -> tuple[str, bytes]:
        """The same CSV on every call, as `read_files` takes it."""
        lines = (",".join(map(str, row)) + "\n" for row in self._rows(np.random.default_rng(1)))
        return f"made-up-{self.name}.csv", "".join(lines).encode()


def _subject_lines(random: np.random.Generator) -> _Rows:
    yield "subject line", "sent", "clicks"
    for name, rate in {
        "Control": 0.031,
        "A question": 0.036,
        "With first name": 0.038,
        "Urgent": 0.027,
    }.items():
        yield name, 5000, random.binomial(5000, rate)


def _checkout(random: np.random.Generator) -> _Rows:
    yield "date", "variant", "visitors", "conversions"
    for day in (date(2025, 3, 3) + timedelta(days) for days in range(21)):
        for name, rate in {"Control": 0.04, "One page": 0.05, "Express pay": 0.043}.items():
            visitors = random.poisson(500 if day.weekday() >= 5 else 800)
            yield day, name, visitors, random.binomial(visitors, rate)


def _shipping(random: np.random.Generator) -> _Rows:
    yield "visitor_id", "timestamp", "variant", "revenue"
    offers = [("Control", 0.06, 3.7), ("Free shipping", 0.08, 3.65)]
    for visitor, second in enumerate(np.sort(random.integers(14 * 86_400, size=12_000)).tolist(), 1):
        name, rate, log_order = offers[random.integers(2)]
        revenue = random.lognormal(log_order, 0.6) if random.random() < rate else 0
        yield visitor, datetime(2025, 3, 3) + timedelta(seconds=second), name, f"{revenue:.2f}"


def _banners(random: np.random.Generator) -> _Rows:
    rates = [0.05, 0.08, 0.12, 0.1, 0.03]
    yield tuple(f"Banner {letter}" for letter in "ABCDE")
    yield from map(tuple, random.binomial(1, rates, size=(5000, len(rates))).tolist())


EXAMPLES = (
    Example("checkout", "Checkout pages", "Made up: three weeks of daily totals for three pages.", _checkout),
    Example("subject-lines", "Email subject lines", "Made up: totals for four subject lines.", _subject_lines),
    Example("shipping", "Free shipping", "Made up: what each of 12,000 visitors spent.", _shipping),
    Example("banners", "Banners", "Made up: which of five banners each of 5,000 visitors would click.", _banners),
)
