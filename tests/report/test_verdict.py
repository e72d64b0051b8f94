import numpy as np
import pytest

from bandit_core.report import league
from bandit_core.report.comparison import with_references
from bandit_core.report.verdict import verdict

WOBBLE = np.tile([-10.0, 10.0], 50)


def test_a_clear_winner_by_hand(invent):
    # The gaps have a standard error of 10 / √99 = 1.005, and t(99) at 1 − 0.05 / 6 is 2.435: a margin of 2.45.
    said = verdict(invent({"Ours": 30 + WOBBLE}, np.full(100, 130), np.full(100, 50), value_per_conversion=10))
    assert said.headline == "Ours earns the most"
    assert said.summary == "Ours averages 970 conversions, worth 9,700, from 10,000 visitors."
    assert list(map(str, said.points)) == [
        "100 more conversions than equal split (range 98 to 102), worth 1,000 (range 976 to 1,024).",
        "20 more conversions than test-then-ship (range 17.6 to 22.4), worth 200 (range 176 to 224). "
        "Test-then-ship captures 80% of the gain.",
        "A bad run (1 in 20) earns 960 conversions or fewer, against 870 for equal split and 950 for test-then-ship.",
    ]
    assert "Equal split and test-then-ship were run as references" in said.basis


def test_pairing_sees_a_small_steady_gap_through_large_shared_luck(invent):
    luck = 200 + 15 * WOBBLE
    assert verdict(invent({"A": luck + 1, "B": luck}, luck + 50, luck + 9)).headline == "B earns the most"


def test_a_gap_within_the_noise_is_a_tie(invent):
    comparison = invent({"A": np.full(100, 31), "B": 30 + WOBBLE}, np.full(100, 130), np.full(100, 50))
    said = verdict(comparison)
    assert said.headline == "B and A can't be told apart"
    assert "No clear difference from A: between 1.7 fewer and 3.7 more conversions." in map(str, said.points)
    assert list(league.table(comparison)["Against the top"][:3]) == ["–", "−1 ± 2.7 (tie)", "−20 ± 2.7"]


@pytest.mark.parametrize(("own", "opening"), [(["A"], "A"), (["A", "B"], "A leads your policies, but")])
def test_losing_to_a_reference_is_the_headline(invent, own, opening):
    said = verdict(invent(dict.fromkeys(own, 70 + WOBBLE), np.full(100, 130), np.full(100, 50)))
    assert said.headline == f"{opening} earns less than test-then-ship"
    assert said.points[1].claim == "20 fewer conversions than test-then-ship"


def test_the_top_of_twelve_equals_is_rarely_said_to_beat_any_of_them(invent):
    random, trials, claims = np.random.default_rng(0), 200, 0
    for _ in range(trials):
        *own, equal, tested = random.normal(100, 10, (14, 30))
        comparison = invent(dict(zip("ABCDEFGHIJKL", own, strict=True)), equal, tested)
        claims += any(comparison.gain(comparison.leader, other).is_clear for other in comparison.entries)
    assert claims / trials < 0.05 + 3 * np.sqrt(0.05 * 0.95 / trials)


def test_one_run_names_no_winner_and_gives_no_range(invent):
    said = verdict(invent({"A": [5]}, [100], [40]))
    assert said.headline.startswith("One run is luck")
    assert str(said.points[0]) == "95 more conversions than equal split."
    assert "bad run" not in str(said)


def test_a_few_runs_give_their_worst_and_no_percentile(invent):
    said = verdict(invent({"A": [5, 9, 30]}, [100, 101, 102], [40, 41, 45]))
    assert said.points[-1].claim == "The worst of its 3 runs earned 970 conversions"


def test_identical_arms_have_no_winner(compare):
    said = verdict(compare(arms=[{"name": name, "rate": 0.1} for name in "AB"]))
    assert said.headline == "No policy can earn more than another here"
    assert "more conversions" not in str(said)


def test_amounts_are_not_called_conversions(invent):
    arms = [{"name": name, "rate": 0.1, "order_mean": 50, "order_sd": 9} for name in "AB"]
    comparison = invent({"A": 70 + WOBBLE}, np.full(100, 130), np.full(100, 50), reward="revenue", arms=arms)
    said = str(verdict(comparison))
    assert "60 more revenue than equal split" in said
    assert "20 less revenue than test-then-ship" in said
    assert "conversion" not in said + league.key(comparison) + league.table(comparison).to_string()


def test_the_gain_agrees_with_the_gap_in_what_was_really_earned(compare):
    comparison = compare(arms=[{"name": "A", "rate": 0.1, "based_on": 50}, {"name": "B", "rate": 0.2}])
    ours, equal = comparison.leader, comparison.rival("equal-split")
    luck = (ours.outcome.reward - equal.outcome.reward) - comparison.gain(ours, equal).mean
    assert abs(luck.mean()) < 4 * luck.std() / np.sqrt(len(luck))
    assert np.mean(ours.outcome.reward <= ours.bad_run) == pytest.approx(0.05, abs=0.011)


def test_the_scenarios_own_best_test_is_the_rival(compare):
    tests = [{"kind": "test-then-ship", "test_share": share} for share in (0.99, 0.1)]
    comparison = compare(arms=[{"name": "A", "rate": 0.1}, {"name": "B", "rate": 0.5}], policies=tests)
    assert comparison.rival("test-then-ship").place == 1
    assert [policy.kind for policy in with_references(comparison.scenario).policies[2:]] == ["equal-split"]
    assert len(comparison.result.outcomes) == 2


def test_notable_runs_are_found_by_regret(invent):
    leader = invent({"A": [7, 90, 1, 3, 20]}, [100] * 5, [100] * 5).leader
    assert leader.notable_runs() == {"Worst": 1, "Median": 0, "Best": 2}
