import math

import pytest
from scipy import stats

from bandit_core import Scenario
from bandit_core.planning import Question, advise, exhibits, plan
from bandit_core.planning.designs import CLASSIC, PEEKING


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

    thompson, row = advice.earn.design, exhibits.table(answer).set_index("Design").loc["Thompson"]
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
    assert len(exhibits.table(answer)) == len(exhibits.chart(answer).figure.data) == 5
