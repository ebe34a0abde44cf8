import numpy as np
import pytest

import report_gen
from report_gen import DataError, SettingsError
from tests.support import HEALTHY_OPTIONS, command, healthy


def audit(frame, **options):
    return report_gen.audit(frame, **HEALTHY_OPTIONS | options)


def yeses(result):
    overall = result.table().iloc[0]
    return overall.true_positives + overall.false_positives


@pytest.mark.parametrize(("top", "expected"), [("10%", 70), (50, 50), ("50", 50), ("2.5%", 17)])
def test_the_budget_goes_to_the_highest_scores(top, expected):
    frame = healthy(700)
    result = audit(frame, top=top)
    assert yeses(result) == (frame.score >= result.audit.scoring.threshold).sum() == expected
    assert result.table().true_positives.item() == frame.nlargest(expected, "score").outcome.sum()


def test_lower_is_positive_picks_the_lowest():
    frame = healthy(700).eval("score = 800 - 500 * score")
    result = audit(frame, top=50, lower_is_positive=True)
    assert (frame.score <= result.audit.scoring.threshold).sum() == 50
    assert result.table().true_positives.item() == frame.nsmallest(50, "score").outcome.sum()


def test_each_month_has_its_own_budget():
    frame = healthy(900).assign(day=np.repeat(["2026-01-05", "2026-02-05", "2026-03-05"], 300))
    frame.loc[:299, "score"] /= 2
    best = frame.sort_values("score").groupby("day").tail(20)
    result = audit(frame, top=20, date="day")
    assert (yeses(result), result.table().true_positives.item()) == (60, best.outcome.sum())
    frame.loc[5, "day"] = ""
    with pytest.raises(DataError, match="1 rows have no date"):
        audit(frame, top=20, date="day")


def test_ties_at_the_last_place_are_left_out():
    frame = healthy(1000).sort_values("score", ascending=False, ignore_index=True)
    frame.loc[95:104, "score"] = frame.score[95]
    assert yeses(audit(frame, top="10%")) == 95


def test_deciles_name_the_budgets_that_can_be_met():
    frame = healthy(999).assign(score=lambda f: (f.score * 5).astype(int) + 1)
    with pytest.raises(SettingsError, match="can be met") as refusal:
        audit(frame, top="10%")
    named = str(refusal.value).rpartition(": ")[2].rstrip(".").split(", ")
    assert [yeses(audit(frame, top=top)) for top in named] == [
        (frame.score >= step).sum() for step in (5, 4, 3, 2)
    ]


def test_counts_fill_the_budget():
    frame = healthy(600).assign(n=np.arange(600) % 3 + 1)
    repeated = audit(frame.loc[frame.index.repeat(frame.n)], top="20%")
    assert yeses(audit(frame, top="20%", count="n")) == yeses(repeated)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"top": 0.1}, "such as 10%"),
        ({"top": "0%"}, "such as 10%"),
        ({"top": "100%"}, "such as 10%"),
        ({"top": 500}, "smaller budget"),
        ({"top": "0.1%"}, "larger budget"),
        ({"top": 5, "threshold": 0.4}, "cannot go with --threshold"),
        ({"top": 5, "target_recall": 0.8}, "cannot go with --target-recall"),
        ({"top": 5, "weight": "one"}, "as a share"),
        ({"top": 5, "score": "taken"}, "needs scores"),
    ],
)
def test_a_budget_that_cannot_apply_is_refused(options, words):
    frame = healthy(200).assign(one=1, taken=lambda f: (f.score > 0.5) * 1)
    with pytest.raises(SettingsError, match=words):
        audit(frame, **options)


def test_lift_is_precision_over_the_base_rate_and_its_range_covers():
    frame = healthy(60_000, intercept=-2).assign(region=lambda f: f.index % 150)
    frame["region"] = "r" + frame.region.astype(str)
    result = audit(frame, groups=["region"], threshold=0.3)
    truth = frame.outcome[frame.score >= 0.3].mean() / frame.outcome.mean()
    assert result.table().lift.item() == pytest.approx(truth)
    lifts = [f for f in result.audit.estimates if f.metric == "lift" and f.group]
    assert 0.9 <= np.mean([f.low <= truth <= f.high for f in lifts]) < 1


def test_months_stay_comparable_though_the_cutoff_moves(tmp_path):
    flags = "--outcome", "outcome", "--score", "score", "--top", "10%", "--name", "m"
    for month, intercept in (("2026-01", 0), ("2026-02", -1)):
        healthy(1000, intercept=intercept).to_csv(data := tmp_path / f"{month}.csv", index=False)
        done = command(
            "run", data, *flags, "--period", month, "--format", "json", "--out", tmp_path
        )
        assert done.exit_code == 0
    first, second = (report_gen.load(tmp_path / f"m-2026-0{n}") for n in (1, 2))
    assert first.audit.scoring.threshold > second.audit.scoring.threshold + 0.1
    assert not second.audit.history.unlike
    assert second.table(analysis="history").selection_rate["2026-01"] == 0.1


def test_rows_without_an_outcome_take_their_place_in_the_budget():
    frame = healthy(1000).assign(outcome=lambda f: f.outcome.mask(f.index % 4 == 0))
    assert yeses(audit(frame, top=100)) == frame.nlargest(100, "score").outcome.count()
