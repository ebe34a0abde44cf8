"""What the report says about the months."""

import pytest

from tests.analyses.months import Runs, all_fall, month, north_falls, two_markets
from tests.support import pdf_pages, text_of


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def test_a_steady_model_gets_a_calm_line_and_a_gap_for_a_missing_month(runs):
    result = runs.audit(month(1), month(3), month(4))
    line = "What changed. Overall, there is no large drop against earlier months."
    assert line in text_of(result, page_one=True)
    text = text_of(result)
    assert "April 2020 is compared with 2 earlier months together, from January 2020" in text
    assert "Feb 2020 no data" in text


def test_a_drop_in_one_group_is_told_as_that_group_s(runs, caplog):
    result = runs.audit(month(1), month(2), month(3, north_falls))
    pages = pdf_pages(result.save(runs.out / "audit.pdf"))
    assert "worse than in earlier months" in pages[0]
    text = text_of(result)
    [gap] = [
        f.gap
        for f in result.flagged
        if (f.code, f.metric, f.group) == ("performance-drop", "recall", {"region": "North"})
    ]
    assert f"it now finds about {100 * gap.value:.0f} (plausibly" in text
    assert f"down from {100 * gap.reference:.0f}." in text
    assert "In return, it gives fewer wrong yeses." in text
    assert "North (region) Fewer positives found new" in text
    assert "North: Positives found" in text
    assert not caplog.records


def test_a_drop_everywhere_is_one_item(runs):
    front = text_of(runs.audit(month(1), month(2, all_fall)), page_one=True)
    assert "does worse than in earlier months" in front
    assert "South (region)" not in front


def test_the_mix_is_named_as_the_cause_only_where_it_is(runs):
    explained = runs.audit(two_markets(1, 0.2), two_markets(2, 0.8))
    assert "mostly because of a new mix of channel" in text_of(explained, page_one=True)
    assert "Web is now 80 in 100 cases, against 20 before." in text_of(explained)
    assert "continuing since January 2020 or earlier" in text_of(explained)
    real = text_of(runs.audit(two_markets(1, 0.2), two_markets(2, 0.5, all_fall)))
    assert "The mix of channel has shifted." in real
    assert "mostly because" not in real
    assert "accounts for" not in real


@pytest.mark.parametrize(
    ("cases", "line"),
    [
        (8, "There are too few cases to compare the months."),
        (60, "No drop is shown, though one cannot be ruled out."),
    ],
)
def test_few_cases_never_read_as_good_news(runs, cases, line):
    assert line in text_of(runs.audit(month(1), month(2, n=cases)), page_one=True)


@pytest.mark.parametrize(("cases", "change"), [(60, "no longer seen"), (3000, "resolved")])
def test_a_finding_that_is_gone(runs, cases, change):
    text = text_of(runs.audit(month(1, north_falls), month(2, n=cases)))
    assert f"North (region) Fewer positives found {change} last flagged in January 2020" in text


def test_page_one_says_when_there_is_nothing_to_compare_with_or_the_rows_look_old(runs):
    first = runs.keep(month(1), threshold=0.6)
    assert "There is no earlier month to compare with." in text_of(first, page_one=True)
    unlike = "The audit of January 2020 had another cut-off or kind of score, and is not compared."
    assert unlike in text_of(runs.keep(month(2)), page_one=True)
    again = runs.audit(month(2).assign(day=month(3).day))
    assert "very same figures as February 2020" in text_of(again, page_one=True)


@pytest.mark.parametrize(
    ("score", "options"),
    [
        (lambda f: f.score.round(), {}),
        (lambda f: 850 - 500 * f.score, {"threshold": 600, "lower_is_positive": True}),
    ],
)
def test_decisions_and_plain_scores_have_a_history_too(runs, score, options):
    months = (frame.assign(score=score) for frame in (month(1), month(2, all_fall)))
    text = text_of(runs.audit(*months, **options))
    assert "All cases: it finds fewer positives than before." in text
    assert "further off" not in text
