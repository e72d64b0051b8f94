"""Rows that count many visitors each: one for an arm, or for an arm and a day."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from bandit_core.data import words
from bandit_core.data.errors import quoted
from bandit_core.data.experiment import Experiment
from bandit_core.data.options import NO_COLUMN
from bandit_core.data.shapes.figures import conversions_from_rates, skip_blank_results
from bandit_core.data.shapes.periods import Periods
from bandit_core.data.shapes.reading import Reading
from bandit_core.data.shapes.running import undo_running_totals
from bandit_core.data.sieve import TOTAL_ROW
from bandit_core.data.table import Floats
from bandit_core.data.texts import matches

_EVERYONE = r"^\(?(all|overall|combined|both)( (users|visitors|devices|variants|arms|groups|traffic))?\)?$"


def from_totals(reading: Reading) -> Experiment:
    sieve, options = reading.sieve, reading.options
    # Reports write "Total" somewhere to the left of the figures.
    labels = takewhile(lambda c: c.is_identifier or not c.is_number, reading.sample.columns.values())
    reading.skip_labelled_rows(options.date, *(column.name for column in labels))
    visitors, conversions = _read_counts(reading)
    _skip_rows_for_everyone(reading, visitors)
    names, arms = reading.arms_of_rows()
    periods = reading.periods(len(names))
    visitors, conversions, running = visitors[sieve.kept], conversions[sieve.kept], False
    if options.conversions:
        visitors, conversions, running = undo_running_totals(
            sieve, options, arms, _moments(reading, periods), visitors, conversions
        )
    rows, visitors, conversions = periods.add_up(arms, len(names), None, visitors, conversions)
    if rows.max() > 1 and not running:
        same = "arm" if options.date == NO_COLUMN else "arm and day"
        sieve.notes.append(f"Added together {int(rows[rows > 1].sum()):,} rows that share an {same}.")
    if name := _sum_of_the_others(names, visitors, conversions):
        sieve.notes.append(f"{quoted(name)} is the sum of the other arms. If it is a total, remove it.")
    reading.options = replace(options, running_totals=running)
    planned = reading.planned(periods, arms, len(names))
    return replace(reading.experiment("totals", names, periods, visitors, conversions), planned=planned)


def _moments(reading: Reading, periods: Periods) -> Floats | None:
    """With no dates, an arm's rows may be in time order, unless they are its devices, countries or such."""
    sample, options = reading.sample, reading.options
    if options.date == NO_COLUMN and not options.running_totals:
        labels = (c for c in sample.columns.values() if c.is_label and not c.named(words.DATE))
        segments = [column.name for column in labels if column.named(words.SEGMENT | words.TESTED)]
        if not sample.repeats(options.arm, *segments):
            return np.zeros(len(periods.index))
    return periods.moments()


def _read_counts(reading: Reading) -> tuple[Floats, Floats]:
    """Every row's visitors and conversions."""
    sieve, options = reading.sieve, reading.options
    counts, results = options.visitors or "", options.conversions or options.outcome or ""
    sieve.skip_missing(sieve.blank(counts), f"no value for {quoted(counts)}")
    reading.skip_undated()
    skip_blank_results(sieve, results, options)
    visitors, conversions = reading.figures(counts), reading.figures(results)
    sieve.refuse(visitors < 0, counts, "a count can't be negative")
    sieve.refuse(conversions < 0, results, "a count or a rate can't be negative")
    percent = {name: sieve.cells(name).by_row(sieve.cells(name).texts.percent) for name in (counts, results)}
    sieve.refuse(percent[counts], counts, "a share, where a count of visitors is needed")
    if options.outcome:
        sieve.refuse((conversions != 0) & (conversions != 1), results, "expected 0/1 or yes/no")
        sieve.notes.append(f"Read {quoted(counts)} as the visitors with each value of {quoted(results)}.")
        return visitors, conversions * visitors
    if not (words.VISITORS | words.CLICK).occurs_in(counts) or not (words.RESULT | words.RATE).occurs_in(results):
        sieve.notes.append(f"Read {quoted(counts)} as the visitors and {quoted(results)} as the conversions.")
    # Counts are sometimes fractional, but a column of fractions below 1 is a rate whatever its name.
    fractions = conversions.max() < 1 and conversions.any()
    if fractions or reading.sample.columns[results].is_rate or (percent[results] & sieve.kept).any():
        return visitors, conversions_from_rates(sieve, results, conversions, visitors, options)
    sieve.refuse(conversions > visitors, results, f"more conversions than visitors ({quoted(counts)})")
    return visitors, conversions


def _skip_rows_for_everyone(reading: Reading, visitors: Floats) -> None:
    """Rows labelled "All" are totals if they come to about as much as the rest. Otherwise it's a name."""
    sieve = reading.sieve
    for name in (name for name, column in reading.sample.columns.items() if column.is_label):
        cells = sieve.cells(name)
        rows = cells.by_row(matches(cells.texts.folded, _EVERYONE)) & sieve.kept
        rest = ~rows & sieve.kept
        if 0 < 2 * rows.sum() <= rest.sum() and np.isclose(visitors[rows].sum(), visitors[rest].sum(), 0.1):
            sieve.skip(rows, TOTAL_ROW)


def _sum_of_the_others(names: list[str], visitors: Floats, conversions: Floats) -> str | None:
    sums = np.stack([visitors.sum(axis=0), conversions.sum(axis=0)], axis=1)
    halves = ((sums * 2 == sums.sum(axis=0)) & (sums > 0)).all(axis=1)
    return names[halves.argmax()] if len(names) > 2 and halves.any() else None
