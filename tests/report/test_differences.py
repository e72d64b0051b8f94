import numpy as np
import pytest
from scipy import stats

from bandit_core.report.differences import Difference, paired


@pytest.mark.parametrize("comparisons", [1, 10])
def test_the_range_is_the_paired_t_interval(comparisons):
    random = np.random.default_rng(0)
    shared = random.normal(0, 50, 12)
    first, second = shared + random.normal(1, 1, 12), shared + random.normal(0, 1, 12)
    difference = paired(first, second, comparisons)
    expected = stats.ttest_rel(first, second).confidence_interval(1 - 0.05 / comparisons)
    assert (difference.low, difference.high) == pytest.approx(tuple(expected))


def test_only_the_runs_that_both_have_are_compared():
    assert paired(np.array([3.0, 5.0, 100.0]), np.array([1.0, 3.0])) == (2, 0)


def test_one_run_settles_nothing():
    assert not paired(np.array([1000.0]), np.array([0.0])).is_clear


def test_rounding_error_is_no_difference():
    assert not paired(np.full(50, 0.1 + 0.2), np.full(50, 0.3)).is_clear


@pytest.mark.parametrize(
    ("mean", "margin", "shown"),
    [(14.0719, 2.31, 14.1), (1981.4, 0.02, 1981), (0.0412, 3.6, 0.0), (52.6, 11, 53), (0.004567, np.inf, 0.00457)],
)
def test_digits_that_are_noise_are_dropped(mean, margin, shown):
    assert Difference(mean, margin).rounded(mean) == shown
