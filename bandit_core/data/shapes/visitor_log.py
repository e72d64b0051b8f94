"""A row for each visitor."""

from dataclasses import replace

import numpy as np

from bandit_core.data import words
from bandit_core.data.errors import quoted
from bandit_core.data.experiment import Experiment, VisitorLog
from bandit_core.data.shapes.figures import skip_blank_results
from bandit_core.data.shapes.reading import Reading

_YES_OR_NO = words.Vocabulary("converted clicked purchased")


def from_visitor_log(reading: Reading) -> Experiment:
    sieve, outcome = reading.sieve, reading.options.outcome or ""
    reading.skip_labelled_rows()
    reading.skip_undated()
    skip_blank_results(sieve, outcome, reading.options)
    names, arms = reading.arms_of_rows()
    rewards = reading.figures(outcome)
    is_amount = (rewards != 0) & (rewards != 1)
    column = reading.sample.columns[outcome]
    if column.is_worded_flag or _YES_OR_NO.covers(outcome):
        sieve.refuse(is_amount, outcome, "expected 0/1 or yes/no")
    rewards = sieve.of_kept(rewards)
    periods = reading.periods(len(names))
    visitors, total = periods.add_up(arms, len(names), None, rewards)

    def build_log() -> VisitorLog:
        order, propensities = periods.time_order(), reading.propensities()
        return VisitorLog(arms[order], rewards[order], None if propensities is None else propensities[order])

    planned = reading.planned(periods, arms, len(names))
    result = reading.experiment("visitor-log", names, periods, visitors, total)
    result = replace(result, planned=planned, _build_log=build_log)
    if not is_amount.any():
        return result
    conversions, squares = periods.add_up(arms, len(names), (rewards != 0).astype(float), rewards**2)
    largest, smallest = np.full(len(names), -np.inf), np.full(len(names), np.inf)
    np.maximum.at(largest, arms, rewards)
    np.minimum.at(smallest, arms, rewards)
    return replace(
        result,
        reward="amount",
        conversions=conversions,
        sum_of_squares=squares,
        largest=largest,
        smallest=smallest,
        notes=(*result.notes, f"Read each row as one visitor, and {quoted(outcome)} as an amount."),
    )
