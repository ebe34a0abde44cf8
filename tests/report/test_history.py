"""What the report says about earlier months, the reference and the months to come."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.report.document import compose
from report_gen.report.sections.history.trend import courses
from report_gen.report.view import View
from report_gen.results.findings import check_key
from tests.analyses.months import Runs, all_fall, lower_scores, month, north_falls, two_markets
from tests.support import HEALTHY_OPTIONS, healthy, pdf_pages, text_of


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def front(result):
    return text_of(result, page_one=True)


def blurred(frame):
    """Half of the outcomes no longer follow the scores."""
    outcome = frame.outcome.to_numpy()
    return frame.assign(outcome=np.where(frame.index % 2, outcome, outcome[::-1]))


def test_a_steady_model_gets_a_calm_line_and_a_gap_for_a_missing_month(runs):
    result = runs.audit(month(1), month(3), month(4))
    assert "No clear change: overall, much as in earlier months." in front(result)
    assert "no clear change" in front(result)
    text = text_of(result)
    assert "April 2020 is compared with 2 earlier months together, from January 2020" in text
    assert "Feb 2020 no data" in text


def test_a_fault_that_appears_is_told_once_and_dated(runs, caplog):
    months = [month(n, north_falls if n > 4 else None) for n in range(1, 7)]
    result = runs.audit(*months)
    page = pdf_pages(result.save(runs.out / "audit.pdf"))[0]
    assert "Worse than in its first months" in page
    assert "The fault dates from May 2020." in page
    assert "What changed" not in page
    text = text_of(result)
    assert "In return, it raises fewer false alarms." in text
    assert "fault continuing since May 2020" in text
    assert not caplog.records
    assert "The fault is newly found." in front(runs.audit(*months[:5]))


def test_a_drop_everywhere_is_one_story(runs):
    page = front(runs.audit(month(1), month(2, all_fall)))
    assert "Worse than in January 2020." in page
    assert "down from" in page
    assert "South (region)" not in page


@pytest.mark.parametrize("by", [0.15, 0.2, 0.25, 0.3, 0.5])
def test_a_key_figure_is_down_only_where_its_check_says_so(runs, by):
    result = runs.audit(month(1), month(2), month(3), month(4, lower_scores("score >= 0", by)))
    audit = result.audit
    is_flagged = any(
        f.code == "performance-drop" and f.metric == "recall" and not f.group
        for f in result.flagged
    )
    note = courses(View(audit), audit.history)["recall"].note
    assert note.startswith("worse: down from") == is_flagged


@pytest.mark.parametrize(
    ("language", "meaning", "note"),
    [("en", "of those marked really left", "worse: down from"), ("es", "de verdad left", "peor:")],
)
def test_fewer_leavers_among_the_marked_is_bad_news(runs, language, meaning, note):
    def fewer_leave(frame):
        return frame[(frame.outcome == 0) | (frame.index % 2 == 0)]

    options = {"nouns": {"happened": "left"}, "yes_is": "bad", "language": language}
    result = runs.audit(month(1), month(2), fewer_leave(month(3)), **options)
    _, precision, lift = compose(result.audit).front.figures
    assert meaning in precision.meaning and precision.note.startswith(note)
    assert not lift.note.startswith(note[:4])


def test_a_groups_drop_does_not_list_all_cases_as_one_more_group(runs):
    text = text_of(runs.audit(*(month(n, north_falls if n > 4 else None) for n in range(1, 7))))
    assert "It shows in the overall figures too." in text and "shows in all cases" not in text


def test_the_mix_is_named_as_the_cause_only_where_it_is(runs):
    explained = runs.audit(two_markets(1, 0.2), two_markets(2, 0.8))
    assert "mostly from a new mix of channel" in front(explained)
    assert "Web is now 80 in 100 cases, against 20." in text_of(explained)
    assert "continuing since January 2020 or earlier" in text_of(explained)
    real = text_of(runs.audit(two_markets(1, 0.2), two_markets(2, 0.5, all_fall)))
    assert "The mix of channel has shifted." in real
    assert "mostly from a new mix" not in real
    assert "accounts for" not in real


@pytest.mark.parametrize(
    ("cases", "line"),
    [
        (8, "Too early to tell: too few cases to compare."),
        (60, "Too early to tell: a drop cannot be ruled out."),
    ],
)
def test_few_cases_never_read_as_good_news(runs, cases, line):
    assert line in front(runs.audit(month(1), month(2, n=cases)))


@pytest.mark.parametrize(
    ("cases", "line", "state"),
    [
        (60, "Too early to call the last fault fixed.", "too early to call it fixed"),
        (3000, "Better", "resolved"),
    ],
)
def test_a_fault_that_is_gone(runs, cases, line, state):
    faulty = month(4, north_falls)
    result = runs.audit(month(1), month(2), month(3), faulty, month(5, n=cases))
    assert line in front(result)
    assert f"{state} last flagged in April 2020" in text_of(result)


def test_a_model_that_improves_is_called_better(runs):
    assert "Better than in January 2020." in front(runs.audit(month(1, blurred), month(2)))


def test_page_one_says_when_there_is_nothing_to_compare_with_or_the_rows_look_old(runs):
    assert "First report" in front(runs.keep(month(1), threshold=0.6))
    unlike = runs.keep(month(2))
    assert "the earlier audits are not comparable." in front(unlike)
    assert "January 2020 had another cut-off or kind of score" in text_of(unlike)
    again = runs.audit(month(2).assign(day=month(3).day))
    assert "very same figures as February 2020" in front(again)


def test_a_dropped_check_is_named(runs):
    runs.keep(month(1))
    result = runs.audit(month(2), groups=["region"])
    assert result.verdict == "unsure"
    assert "Checked last time, but not now. channel (no longer audited):" in text_of(result)


@pytest.mark.parametrize(
    ("score", "options"),
    [
        (lambda f: f.score.round(), {}),
        (lambda f: 850 - 500 * f.score, {"threshold": 600, "lower_is_positive": True}),
    ],
)
def test_decisions_and_plain_scores_have_a_history_too(runs, score, options):
    months = (frame.assign(score=score) for frame in (month(1), month(2, all_fall)))
    result = runs.audit(*months, **options)
    assert "than in January 2020." in front(result)
    assert "Scores no longer mean what they did." in front(result)
    assert "further off" not in text_of(result)


def test_development_stands_against_out_of_time():
    result = report_gen.audit(blurred(healthy(seed=1)), reference=healthy(), **HEALTHY_OPTIONS)
    assert "Worse than in development." in front(result)
    assert "Development against out of time Development Out of time" in text_of(result)


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_report_without_outcomes_never_says_that_the_model_works(language):
    scored = healthy(seed=1).drop(columns="outcome")
    result = report_gen.audit(scored, reference=healthy(), language=language, **HEALTHY_OPTIONS)
    assert result.verdict == "unsure"
    text = text_of(result)
    assert not any(claim in text for claim in ("model works", "modelo funciona bien"))
    if language == "en":
        assert "Estimates cannot see a change in what the scores mean." in front(result)
        assert "Estimates, not results." in text


def test_quarters_are_called_quarters(runs):
    frame = pd.concat(month(n, n=500) for n in range(1, 10))
    text = text_of(runs.audit(frame, period="2020-Q3"))
    assert "Q3 2020 is compared with 2 earlier quarters together" in text
    assert "The reference is Q1 2020." in text


@pytest.mark.parametrize("seed", range(8))
def test_any_run_of_months_is_told_without_contradiction(runs, seed):
    rng = np.random.default_rng(seed)
    changes = None, None, north_falls, all_fall, blurred, lambda f: f.assign(region="North")
    months = [
        month(number, changes[rng.integers(len(changes))], n=rng.choice([40, 300, 1200]))
        for number in range(1, rng.integers(3, 7))
    ]
    result = runs.audit(*months)
    explained = [check_key(key) for cause in result.causes for key in cause.explains]
    assert Counter(explained) == Counter(map(check_key, result.flagged))
    trend = str(result).splitlines()[1]
    assert trend.startswith("Worse") == any(f.code == "performance-drop" for f in result.flagged)
    assert not (trend.startswith("Better") and "newly found" in trend)
    assert "nan" not in text_of(result).split()


def segments(number, change):
    """A month of a perfect model over groups of unequal risk, with `change` to its logits."""
    rng, n = np.random.default_rng([6, number]), 5000
    group = rng.choice(4, n, p=[0.45, 0.3, 0.17, 0.08])
    true = np.array([-2, -1.4, -0.8, 0])[group] + rng.normal(0, 1.2, n)
    score = 1 / (1 + np.exp(-change(number, true, group, rng)))
    return pd.DataFrame(
        {
            "churned": (rng.random(n) < 1 / (1 + np.exp(-true))).astype(int),
            "p": score.round(4),
            "segment": np.array(["Retail", "Online", "Firms", "Students"])[group],
            "region": rng.choice(["North", "South", "East"], n),
            "day": [f"2020-{number:02}-{day:02}" for day in rng.integers(1, 29, n)],
        }
    )


def july(change):
    frame = pd.concat([segments(number, change) for number in range(1, 8)], ignore_index=True)
    columns = {"outcome": "churned", "score": "p", "groups": ["segment", "region"], "date": "day"}
    return report_gen.audit(frame, period="2020-07", threshold=0.3, name="churn", **columns)


def changes(result):
    return [(c.code, c.group) for c in result.audit.causes if c.nature == "change"]


def blur(true, rng):
    return -1.4 + 0.55 * (true + 1.4 + rng.normal(0, 1.2, len(true)))


def test_a_mended_fault_is_good_news_and_no_change():
    result = july(lambda number, true, group, _: true - 1.1 * (group == 1) * (4 <= number <= 6))
    assert changes(result) == []
    assert "Better: the fault seen in June 2020 is gone." in front(result)


def test_a_better_model_is_called_better_and_its_shift_is_one_cause():
    result = july(lambda number, true, _, rng: true if number > 5 else blur(true, rng))
    assert changes(result) == [("score-drift", {})]
    assert "Better than in its first months." in front(result)


def test_a_gain_that_is_lost_again_is_a_drop():
    result = july(lambda number, true, _, rng: true if 4 <= number <= 6 else blur(true, rng) - 0.3)
    assert "Worse than in earlier months" in front(result)


def test_scores_that_grow_too_extreme_are_one_fault():
    result = july(lambda number, true, *_: -1.4 + (true + 1.4) * (1 + 0.2 * (number - 1)))
    assert [c.group for c in result.audit.causes if c.nature == "fault"] == [{}]


@pytest.mark.parametrize(("start", "shift", "asks"), [(7, 1, True), (7, -1, False), (1, 1, False)])
def test_outcomes_that_suddenly_fall_short_are_checked_before_any_correction(start, shift, asks):
    page = front(july(lambda number, true, *_: true + shift * (number >= start)))
    assert ("first check that all the outcomes are in" in page) == asks
    assert "correct all the scores" in page


def test_a_first_report_does_not_suspect_late_outcomes():
    frame = segments(7, lambda number, true, *_: true + 1)
    options = {"outcome": "churned", "score": "p", "date": "day", "period": "2020-07"}
    assert "outcomes are in" not in front(report_gen.audit(frame, name="churn", **options))
