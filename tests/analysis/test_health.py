import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bandit_core import InputError, analyze
from bandit_core.analysis import health_checks


def alarms(analysis):
    return " ".join(check.text for check in health_checks(analysis) if check.is_alarm)


def test_a_split_that_is_nearly_equal_is_checked(totals):
    p_value = stats.chisquare([30_000, 30_700]).pvalue
    assert f"p = {p_value:.2g}" in alarms(totals(("A", 30_000, 900), ("B", 30_700, 900)))
    assert not alarms(totals(("A", 30_000, 900), ("B", 30_200, 900)))


def test_an_uneven_split_is_checked_only_against_a_plan(totals):
    rows = ("A", 8800, 400), ("B", 1200, 50)
    assert not alarms(totals(*rows))
    assert not alarms(totals(*rows, plan=(88, 12)))
    assert "off plan. “B” got 1,200 visitors (12%), where the plan gives 1,000" in alarms(totals(*rows, plan="90/10"))
    with pytest.raises(InputError, match="plan: needs 2 numbers"):
        totals(*rows, plan="1, 1, 1")


def test_a_plan_that_changes_by_day():
    days = {"day": [1, 1, 2, 2], "arm": list("ABAB"), "visitors": [500, 500, 900, 100], "conversions": [25, 25, 45, 5]}
    table = pd.DataFrame(days)
    assert not alarms(analyze(table))
    assert "fits the plan" in health_checks(analyze(table.assign(planned_share=[0.5, 0.5, 0.9, 0.1])))[0].detail
    assert "off plan" in alarms(analyze(table.assign(planned_share=["50%", "50%", "70%", "30%"])))


def test_a_late_ramp_is_not_a_broken_equal_split(totals):
    days = [(day, arm, 500, 25) for day in range(1, 11) for arm in "AB"]
    assert not alarms(totals(*days, (11, "A", 900, 45), (11, "B", 100, 5)))


def test_simpsons_paradox(totals):
    found = totals((1, "A", 9000, 180), (1, "B", 1000, 30), (2, "A", 1000, 10), (2, "B", 90_000, 1350))
    assert "Pooled, “B” is 0.38 points below “A”. Within periods, it is 0.74 points above it" in alarms(found)


def test_a_lift_that_reverses(totals):
    found = totals((1, "A", 5000, 200), (1, "B", 5000, 400), (2, "A", 5000, 390), (2, "B", 5000, 210))
    assert "“B” was 4 points above “A”. In the second, it was 3.6 points below it" in alarms(found)


def test_sound_experiments_seldom_raise_an_alarm(totals):
    random, runs, raised = np.random.default_rng(0), 40, 0
    for _ in range(runs):
        visitors = random.multinomial(900, [1 / 3] * 3, size=10)
        wins = random.binomial(visitors, np.linspace(0.05, 0.15, 10)[:, None])
        rows = [(day + 1, "ABC"[arm], visitors[day, arm], wins[day, arm]) for day, arm in np.ndindex(10, 3)]
        raised += bool(alarms(totals(*rows)))
    assert raised <= stats.binom(runs, 0.03).ppf(0.999)  # three checks, of 1% each


@pytest.mark.parametrize(("outlier", "ending"), [(5000, "“B” leads instead"), (-5000, "goes from 6.02 to 1")])
def test_one_outlier_decides(amounts, outlier, ending):
    usual = np.tile([10, 20, 30], 333)
    assert ending in alarms(amounts({"A": [*usual, outlier], "B": usual + 1}))
    assert not alarms(amounts({"A": [*usual, outlier], "B": usual + 100}))


def test_a_flat_prior_favours_an_arm_that_is_hardly_seen(totals):
    rows = ("A", 5000, 40), ("B", 5000, 60), ("C", 20, 0)
    assert "“C” leads only because little is known" in alarms(totals(*rows))
    assert not alarms(totals(*rows, prior_failures=500))


def test_visitors_who_appear_more_than_once():
    log = pd.DataFrame({"user_id": np.arange(6000), "arm": ["A", "B"] * 3000, "converted": [1, 0, 0] * 2000})
    assert not alarms(analyze(log))
    assert "6,000 rows have only 1,500 different ids" in alarms(analyze(log.assign(user_id=log["user_id"] % 1500)))
