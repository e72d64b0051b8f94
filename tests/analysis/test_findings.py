import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from bandit_core import InputError, Scenario, analyze
from bandit_core.analysis import charts, health_checks, scenario_from, tables, verdict
from bandit_core.numerics.posterior import mean_of, variance_of

CASES = 12


def exact_chance(first, second):
    """That the second of two (visitors, conversions) is better: quadrature over the narrower posterior's quantiles."""
    a, b = (stats.beta(1.0 + wins, 1.0 + n - wins) for n, wins in (first, second))
    if b.std() < a.std():
        return integrate.quad(lambda u: a.cdf(b.ppf(u)), 0, 1, epsabs=1e-5)[0]
    return integrate.quad(lambda u: b.sf(a.ppf(u)), 0, 1, epsabs=1e-5)[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((0, 0), (0, 0)),
        ((100, 0), (100, 1)),
        ((100, 49), (100, 51)),
        ((10**7, 500_000), (10**7, 501_000)),
        ((20_000, 1000), (100, 3)),
        ((10**9, 40_000_000), (10**9, 40_008_000)),
        ((10**9, 0), (10**9, 2)),
        ((10**9, 10**9), (10**9, 10**9 - 1)),
        ((10**9, 3 * 10**8), (0, 0)),
    ],
)
def test_chance_of_being_best_is_exact_and_repeats(totals, first, second):
    found, again = (totals(("A", *first), ("B", *second)) for _ in range(2))
    assert found.chance_best[1] == pytest.approx(exact_chance(first, second), abs=0.001)
    assert json.dumps(found.to_dict(), allow_nan=False) == json.dumps(again.to_dict())
    assert verdict(found).headline


def test_expected_loss_interval_and_prior(totals):
    found = totals(("A", 100, 49), ("B", 100, 51))
    assert found.expected_loss == pytest.approx([0.03872, 0.01912], abs=2e-5)
    sceptical = totals(("A", 100, 49), ("B", 100, 51), prior_successes=20, prior_failures=80)
    assert np.array(sceptical.interval)[:, 0] == pytest.approx(stats.beta(69, 131).interval(0.95))


def test_the_density_shows_a_narrow_peak(totals):
    figure = charts.densities(totals(("A", 10**7, 500_000), ("B", 10, 1))).figure
    assert max(figure.data[0].y) == pytest.approx(5788, rel=0.001)


def test_amounts_agree_with_the_normal_approximation(amounts):
    random = np.random.default_rng(0)
    spent = {name: random.normal(mean, 5, 2000).round(2) for name, mean in [("A", -1), ("B", -0.9)]}
    error = np.hypot(*map(stats.sem, spent.values()))
    found = amounts(spent)
    assert found.reward == "normal"
    assert found.chance_best[1] == pytest.approx(stats.norm.cdf(np.diff(found.mean)[0] / error), abs=0.002)
    shrunk = mean_of(amounts(spent, prior_visitors=4000 / 2).posterior)
    assert np.diff(shrunk) == pytest.approx(np.diff(found.mean) / 2)


def test_an_order_is_not_a_count_of_conversions(amounts):
    found = amounts({"A": [0, 0, 49.99], "B": [0, 0, 0]})
    assert (found.reward, found.winner) == ("revenue", None)
    assert 0.5 < found.chance_best[0] < 0.9


def test_the_floor(totals):
    rows = [("Best", 10_000, 5000)] + [(f"Arm {arm}", 10_000, 100) for arm in range(9)]
    assert totals(*rows, floor=0.05).next_share == pytest.approx([0.55] + [0.05] * 9)
    with pytest.raises(InputError, match="floor: 10 arms"):
        totals(*rows, floor=0.11)


@pytest.mark.parametrize("arms", [3, 6, 7, 34])
def test_the_split_adds_up_and_keeps_its_floor_once_rounded(totals, arms):
    found = totals(("=1+1", 5000, 0), *[(f"Arm {arm}", 100, 10) for arm in range(arms - 1)], floor=0.00125)
    saved = pd.read_csv(io.BytesIO(tables.split_csv(found)))
    shown = tables.split_table(found)["Tomorrow"].str.rstrip("%").astype(float)
    assert (saved["share"].sum(), shown.sum()) == pytest.approx((1, 100), abs=1e-9)
    assert saved.iloc[0].tolist() == ["'=1+1", 0.00125]


def test_thousands_of_arms(totals):
    found = totals(*[(f"Arm {arm}", 10_000, 1200 if arm == 4321 else 200 + arm % 7) for arm in range(5000)])
    assert found.winner == "Arm 4321"
    assert found.next_share.sum() == pytest.approx(1)
    names = [trace.name for trace in charts.densities(found).figure.data]
    assert len(names) == charts.MOST_CURVES
    assert {"Arm 0 (control)", "Arm 4321"} <= set(names)
    assert {"Arm 0", "Arm 4321"} <= {arm.name for arm in scenario_from(found, 50).arms}


def test_simulating_from_here_keeps_the_posterior_and_the_traffic(totals):
    days = [(day, arm, 700, wins) for day in (1, 8, 15) for arm, wins in [("A" * 150, 0), ("A" * 151, 7)]]
    scenario = scenario_from(totals(*days))
    assert [(arm.rate * arm.based_on, arm.based_on) for arm in scenario.arms] == [(1, 2102), (22, 2102)]
    assert (scenario.traffic.per_day, scenario.allocation.update_every) == (200, "day")
    assert Scenario.from_bytes(scenario.to_toml().encode()) == scenario


def test_simulating_revenue_keeps_the_doubt_about_its_mean(amounts):
    found = amounts({"A": [0] * 900 + [10, 90] * 50, "B": [0] * 1000})
    arms = scenario_from(found).arms
    assert arms[0].order_sd / arms[0].order_mean == pytest.approx(40 / 50)
    for arm, mean, variance in zip(arms, mean_of(found.posterior), variance_of(found.posterior), strict=True):
        rate = stats.beta(arm.rate * arm.based_on, (1 - arm.rate) * arm.based_on)
        assert (rate.mean() * arm.order_mean, rate.var() * arm.order_mean**2) == pytest.approx((mean, variance))


def report_everything(found):
    """Warnings are errors in the callers, so a division by zero anywhere fails them."""
    words = [*verdict(found).points, *(check.text for check in health_checks(found))]
    words += tables.arms_table(found).to_numpy().ravel().tolist()
    assert not re.search(r"\b(nan|inf)\b", " ".join(words))
    assert sum(arm["chance_best"] for arm in json.loads(json.dumps(found.to_dict(), allow_nan=False))["arms"]) == (
        pytest.approx(1)
    )
    charts.densities(found), charts.lifts_over_time(found)
    assert len(scenario_from(found).arms) == len(found.arms)


@pytest.mark.filterwarnings("error")
def test_extreme_totals_give_a_whole_report(totals):
    random = np.random.default_rng(0)
    for _ in range(CASES):
        cells = np.ndindex(random.integers(1, 4), random.integers(2, 4))
        sizes = [(day + 1, "ABC"[arm], random.choice([0, 1, 30, 10**4, 10**12])) for day, arm in cells]
        report_everything(totals(*[(*row, row[2] * random.choice([0, 0.1, 1]) // 1) for row in sizes]))


@pytest.mark.filterwarnings("error")
def test_extreme_amounts_give_a_whole_report(amounts):
    random = np.random.default_rng(0)
    for _ in range(CASES):
        values = random.choice([0, 0, 0, 2.5, -3, 1e-3, 1e9], 3)
        report_everything(amounts({arm: random.choice(values, random.choice([1, 2, 40])) for arm in "AB"}))


def test_a_dataframe_may_hold_any_types():
    log = pd.DataFrame(
        {
            "timestamp": pd.date_range("2024-03-01 23:00", periods=5, freq="h", tz="Asia/Tokyo"),
            "arm": [1, "two", 1, "two", None],
            "revenue": pd.array([1.25, 0, None, 4, 9], "Float64"),
            7: [[], {}, (), 1j, None],
        }
    )
    found = analyze(log.set_index("arm")).experiment
    assert (found.arms, found.total.tolist(), found.skipped_rows) == (("1", "two"), [[1.25, 0], [0, 4]], 2)
