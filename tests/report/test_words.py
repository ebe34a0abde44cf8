"""Names, nouns and numbers as a reader meets them."""

import numpy as np
import pytest

import report_gen
from report_gen.report.document import compose
from report_gen.report.view import View
from report_gen.report.words.language import Words
from report_gen.report.words.names import shortened_apart
from report_gen.settings import Noun, Nouns, Settings
from tests.support import HEALTHY_OPTIONS, healthy, text_of


def audit(frame, **options):
    return report_gen.audit(frame, **(HEALTHY_OPTIONS | options))


@pytest.mark.parametrize(
    ("outcome", "positive", "english", "spanish"),
    [
        ("Churn", "Yes", "cases with “Churn”", "casos con “Churn”"),
        ("two_year_recid", "1", "cases with “two year recid”", "casos con “two year recid”"),
        ("outcome", "Poor", "“Poor” cases", "casos con “Poor”"),
        ("class", "2", "cases with “class = 2”", "casos con “class = 2”"),
        ("paid", "No", "cases with “paid = No”", "casos con “paid = No”"),
    ],
)
def test_without_nouns_the_outcome_names_the_positives(outcome, positive, english, spanish):
    for language, expected in (("en", english), ("es", spanish)):
        w = Words(Settings(outcome=outcome, language=language), positive)
        assert w.say("{positives}") == expected


@pytest.mark.parametrize(
    ("language", "scope"),
    [
        ("en", "The outcome, “two year recid”, occurred"),
        ("es", "resultado, “two year recid”, se dio"),
    ],
)
def test_without_nouns_page_one_first_says_what_the_column_is(language, scope):
    frame = healthy(400).rename(columns={"outcome": "two_year_recid"})
    options = {"outcome": "two_year_recid", "score": "score", "language": language}
    front = compose(report_gen.audit(frame, **options).audit).front
    assert scope in front.scope
    assert ["recid" in figure.meaning for figure in front.figures] == [True, False, False]


def test_the_action_is_in_the_users_words_and_agrees_in_spanish():
    english = Words(Settings(nouns=Nouns(positives="leavers", action="called")))
    assert english.say("{positives} are {acted}") == "leavers are called"
    nouns = Nouns(cases="clientes", positives=Noun("bajas", feminine=True), action="dado de alta")
    spanish = Words(Settings(language="es", nouns=nouns))
    assert spanish.say("{positives} are {acted}") == "bajas son dadas de alta"
    assert spanish.say("{cases} are {acted}") == "clientes son dados de alta"


def test_a_yes_that_helps_is_no_alarm():
    assert Words(Settings(yes_is="good")).say("{acted}: {false_alarms}") == "selected: wrong picks"


@pytest.mark.parametrize(
    ("values", "value", "expected"),
    [
        (["Fibre", "No"], "Fibre", "the Fibre group"),
        (["Fibre", "No"], "No", "cases without “internet service”"),
        (["0", "1"], "1", "cases with “internet service”"),
        (["1", "2"], "1", "cases whose internet service is 1"),
        (
            ["Less than 25", "More"],
            "Less than 25",
            "cases whose internet service is “Less than 25”",
        ),
    ],
)
def test_a_group_reads_as_a_noun(values, value, expected):
    frame = healthy(200).assign(InternetService=np.resize(values, 200))
    view = View(audit(frame, groups=["InternetService"]).audit)
    assert view.who({"InternetService": value}) == expected
    assert view.full_name({"InternetService": "No"}) == "no “internet service”"
    assert view.column("InternetService") == "internet service"


@pytest.mark.parametrize(
    ("value", "text"),
    [(1e-30, "1e−30"), (2.5e-7, "0.00000025"), (0.99999997, "0.99999997"), (0.5, "0.50"), (5, "5")],
)
def test_a_threshold_keeps_every_digit(value, text):
    assert Words(Settings()).score(value, 17) == text


def test_page_one_gives_a_tiny_threshold():
    frame = healthy(400)
    result = audit(frame.assign(score=10.0 ** (-34 + 8 * frame.score)), threshold=1e-30)
    assert "scoring 1e−30 or more" in text_of(result, page_one=True)


@pytest.mark.parametrize("middles", [("North", "South"), ("A 1 B", "A 2 B", "C"), ("x", "xx")])
def test_long_labels_that_differ_in_the_middle_stay_apart(middles):
    labels = [f"Regional sales office of the {m} district, retail division" for m in middles]
    assert len(set(shortened_apart(labels).values())) == len(labels)
    frame = healthy(300).assign(region=np.resize(labels, 300))
    view = View(audit(frame, groups=["region"]).audit)
    assert len({view.label(group) for group in view.groups("region")}) == len(labels)


def test_wherever_bands_are_used_the_text_says_so():
    frame = healthy(3000).assign(amount=np.random.default_rng(0).lognormal(5, 1, 3000))
    rule = {"metric": "recall", "at_least": 0.5, "each": "amount"}
    text = text_of(audit(frame, groups=["amount"], require=[rule]))
    assert "each amount band" in text
    assert "by amount band" in text.lower()
    assert "The numbers in amount are cut into bands" in text


def test_a_weighted_report_says_so_and_gives_rows_beside_weighted_cases():
    frame = healthy(400).assign(region=["North"] * 360 + ["South"] * 40, weight=25)
    result = audit(frame, groups=["region"], weight="weight")
    first = text_of(result, page_one=True)
    assert "10,000 cases" in first
    assert "Weighted, from 400 rows." in first
    assert "South few 1,000 40 rows" in text_of(result)


def test_a_group_that_is_counted_with_a_tiny_one_is_marked():
    frame = healthy(1000)
    frame.loc[:2, "region"] = "Tiny"
    result = audit(frame, groups=["region"])
    (fold,) = result.audit.folds
    for text in (text_of(result, page_one=True), text_of(result).partition("Appendix")[2]):
        assert f"{fold.into}†" in text
        assert "†Some cases are counted in another group, to keep them private." in text
    assert "†" not in text_of(audit(healthy(1000)))


def test_page_one_names_a_group_that_holds_too_many_others_to_be_checked():
    frame = healthy(20_000).assign(region=["Tiny"] * 4 + ["Isle"] * 25 + ["Main"] * 19_971)
    frame["channel"] = ["web", "shop"] * 10_000
    first = text_of(audit(frame, groups=["region", "channel"]), page_one=True)
    assert "too few cases to check Isle" in first


@pytest.mark.parametrize(("period", "text"), [("2026-Q4", "Q4 2026"), ("2026", "2026")])
def test_quarters_and_years_have_names(period, text):
    assert Words(Settings()).month(period) == text


def test_one_of_anything_is_singular_in_any_message():
    w, message = Words(Settings()), "{a} {cases}, {b} more {yeses} and {c} {false_alarms}"
    assert w.say(message, a=1, b="1", c="11") == "1 case, 1 more yes and 11 false alarms"


def test_weights_that_sum_to_one_give_a_share_in_place_of_a_count():
    frame = healthy(400)
    first = text_of(audit(frame.assign(weight=1 / 400), weight="weight"), page_one=True)
    assert (
        f"{100 * frame.outcome.mean():.0f} in 100 cases are cases with “outcome”. Weighted" in first
    )
