"""What the reports of real data sets must say, and the noise that they must leave out."""

import pytest

import report_gen
from tests.support import published, text_of


@pytest.fixture(scope="module")
def compas():
    options = {"outcome": "two_year_recid", "score": "decile_score", "threshold": 5}
    return report_gen.audit(published("compas.csv"), groups=["race", "sex", "age_cat"], **options)


def test_page_one_has_room_to_say_that_a_correction_would_leave_the_gap(compas):
    assert "Correcting the scores would not close this gap." in text_of(compas, page_one=True)


def test_a_column_with_a_fault_is_not_summed_up_as_having_no_gap(compas):
    assert "By sex: gaps for Female" in text_of(compas)


def test_ratios_that_nobody_asked_for_come_without_those_of_the_scores(compas):
    text = text_of(compas)
    assert "--yes-is bad" in text and "Impact ratio of scores" not in text


def test_a_long_column_gets_no_dagger_on_every_name_and_no_cut_offs_unasked():
    options = {"outcome": "prob1_outcome", "score": "prob1", "date": "date", "groups": ["team1"]}
    text = text_of(report_gen.audit(published("nba_games.csv"), **options))
    assert "†" not in text and text.count("counted in another group") == 1
    assert "With a margin" not in text and "Its own band" not in text
    asked = report_gen.audit(published("nba_games.csv"), target_recall=0.8, **options)
    assert "With a margin" in text_of(asked)


def test_a_correction_that_raises_the_average_error_says_so():
    options = {"outcome": "sale_price", "prediction": "assessed", "groups": ["town"]}
    result = report_gen.audit(published("ccao_ratios_sample.csv"), **options)
    assert "the average error would rise to 122,000." in text_of(result, page_one=True)


def test_small_groups_are_warned_of_once_and_are_never_called_unusual():
    options = {"outcome": "class", "positive": "0", "model": "baseline"}
    groups = ["personal_status_sex", "age", "foreign_worker"]
    text = text_of(report_gen.audit(published("german_credit.csv"), groups=groups, **options))
    assert text.count("a single case moves the figures") == 1
    assert "A202 (foreign worker): unusually" not in text
