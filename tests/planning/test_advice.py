import math
import re

import numpy as np
import pytest
from scipy import stats

from bandit_core import Scenario, simulate
from bandit_core.planning import Question, advise, exhibits, plan
from bandit_core.planning.designs import CLASSIC, PEEKING
from tests.building import scenario_of


def planned(scenario, runs=256):
    return plan(scenario.replace(replications=runs))


def test_the_default_question_has_a_bandit_earn_and_a_test_prove():
    answer = plan(Question().scenario())
    advice, classic = advise(answer), answer.classic
    assert (advice.earn.title, advice.be_sure.title) == ("Thompson", CLASSIC)
    assert "11,166 (23 days)" in advice.sample_size

    power = stats.norm.cdf(0.01 / math.sqrt(2 * 0.045 * 0.955 / 11_500) - 1.96)
    assert classic.proves == pytest.approx(power, abs=4 * math.sqrt(0.05 * 0.95 / 1000))
    assert classic.false_calls == pytest.approx(0.05, abs=4 * math.sqrt(0.05 * 0.95 / 1000))
    # Half of 23 days' visitors lose a point, and half of the last five days' where nothing was proved.
    assert classic.earned == pytest.approx(1400 - 115 - 25 * (1 - classic.proves), abs=0.2)

    thompson, row = advice.earn.design, exhibits.earning_table(answer).set_index("Design").loc["Thompson"]
    assert thompson.gain.mean == pytest.approx(thompson.earned - classic.earned)
    assert float(row["Money gained"].replace(",", "")) == pytest.approx(25 * thompson.gain.mean, rel=0.01)
    assert [point.x[0] for point in exhibits.chart(answer).figure.data] == [each.proves for each in answer.designs]


def test_a_test_is_recommended_where_late_conversions_fool_the_bandits():
    advice = advise(planned(Scenario.preset("late-conversions")))
    assert advice.earn.title == PEEKING
    assert advice.headline.startswith("Run an A/B test")


def test_a_test_is_recommended_where_one_day_settles_it():
    advice = advise(planned(Question(per_day=10**6).scenario()))
    assert advice.earn.title == advice.be_sure.title == CLASSIC


def test_thin_traffic_is_called_thin_and_told_what_it_needs():
    advice = advise(planned(Question(per_day=50, days=14).scenario()))
    assert "too thin" in advice.headline
    assert advice.earn.design is advice.be_sure.design is None
    assert "270 days" in advice.be_sure.reason


def test_traffic_can_be_enough_to_earn_but_not_to_prove():
    advice = advise(planned(Question(variants=4).scenario()))
    assert advice.earn.design.gain.low > 0
    assert advice.be_sure.design is None


def test_a_bandit_that_saves_much_of_the_loss_is_not_written_off():
    advice = advise(planned(Question(lift=0.1).scenario()))
    assert advice.headline.endswith("earns the most, but no design can be sure")


@pytest.mark.parametrize("question", [Question(variants=9), Question(lift=-0.2, variants=3)])
def test_each_remedy_reaches_the_power_that_it_promises(question):
    reason = advise(planned(question.scenario(), 64)).be_sure.reason
    days, variants, lift = re.search(r"allow (\d+) days, test only (\d) .* of ([\d.]+)%", reason).groups()
    for change in [{"days": int(days)}, {"variants": int(variants)}, {"lift": float(lift) / 100}]:
        scenario = question._replace(**change).scenario()
        calls = simulate(scenario.replace(policies=scenario.policies[:1])).outcomes[0].calls
        assert np.mean((calls.winner >= 0) & ~calls.wrong) > 0.8 - 4 * math.sqrt(0.8 * 0.2 / 1000), change


def test_fewer_variants_are_offered_only_if_that_would_do():
    assert "variant" not in advise(planned(Question(lift=0.05, variants=2).scenario(), 64)).be_sure.reason


def test_a_design_is_not_called_surer_than_one_as_sure():
    advice = advise(planned(Question(variants=19, per_day=100_000).scenario(), 64))
    assert advice.earn.design.proves >= advice.be_sure.design.proves
    assert advice.headline.endswith("is about as sure, and sooner")


@pytest.mark.parametrize(
    ("arms", "words"),
    [
        ([{"rate": 0.04, "ends_day": 5}, {"rate": 0.05, "starts_day": 5}], "Only one arm is open at a time"),
        ([0.04, {"rate": 0.05, "starts_day": 50}], "Only one arm is open at a time"),
        ([0.04, {"rate": 0.4, "delay_days": 50}], "Results arrive too late"),
    ],
)
def test_the_headline_names_the_real_obstacle(arms, words):
    assert advise(planned(scenario_of(arms, "thompson", visitors=10_000), 64)).headline.startswith(words)


def test_proof_of_a_winner_that_fades_is_not_called_sure():
    advice = advise(planned(Scenario.preset("fading-winner")))
    assert advice.be_sure.design is None
    assert "may not be the best" in advice.be_sure.title


def test_a_naive_rule_is_never_the_way_to_be_sure():
    scenario = Question().scenario()
    naive = {"kind": "equal-split", "label": "Naive", "stopping": {"rule": "chance-best"}}
    answer = planned(scenario.replace(policies=[*scenario.policies, naive]))
    assert answer.designs[-1].proves > answer.classic.proves - 0.03
    assert advise(answer).be_sure.title != "Naive"


@pytest.mark.parametrize(("question", "runs", "words"), [(Question(lift=0), 64, "nothing"), (Question(), 1, "few")])
def test_no_design_is_recommended_without_grounds(question, runs, words):
    answer = planned(question.scenario(), runs)
    advice = advise(answer)
    assert words in advice.headline
    assert advice.earn.design is advice.be_sure.design is None
    assert len(exhibits.proving_table(answer)) == len(exhibits.chart(answer).figure.data) == 5
