"""The challenger in use: its direction, its threshold, and the paired figures of its decisions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import ttest_rel
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import report_gen
from report_gen import SettingsError
from report_gen.analyses.challenger.comparison import challenge
from report_gen.cases import Binary, Rows
from report_gen.results import FigureIndex, Scoring
from report_gen.scoring import to_scored
from report_gen.settings import Settings
from tests.analyses.test_challenger import two_models
from tests.support import HEALTHY_OPTIONS, healthy, published, text_of

ROWS = two_models(1200, new_noise=0.3).assign(new=lambda f: f.new + f.index / 1e7)
MONEY = {"value_per_positive": 10, "cost_per_yes": 4}


def audit(frame=ROWS, **options):
    return report_gen.audit(frame, challenger="new", **HEALTHY_OPTIONS | options)


def figures(result, group=None):
    return FigureIndex(result.audit.estimates).row(group, "challenger")


@pytest.mark.parametrize(
    ("other", "auc", "p"), [("s100b", 0.731369, 0.027176), ("ndka", 0.611958, 0.005146)]
)
def test_the_published_paired_figures_of_asah(other, auc, p):
    options = {"outcome": "outcome", "positive": "Poor", "score": "wfns", "threshold": 3}
    result = report_gen.audit(published("aSAH.csv"), challenger=other, **options)
    assert figures(result)["auc"].value == pytest.approx(auc, abs=1e-6)
    assert figures(result)["auc_difference"].value == pytest.approx(auc - 0.823679, abs=1e-6)
    assert result.audit.challenger.overall.p == pytest.approx(p, abs=1e-6)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("threshold", [None, 0.3])
def test_each_figure_is_that_of_a_plain_script(threshold, weight):
    rows = ROWS.assign(w=np.where(ROWS.outcome == 0, 4.5, 1) if weight else 1.0)
    result = audit(rows, challenger_threshold=threshold, weight=weight, **MONEY)
    cut = result.audit.challenger.threshold
    rows = rows.assign(old=rows.score >= 0.5, yes=rows.new >= cut)
    assert cut == threshold or abs(rows.w @ rows.yes - rows.w @ rows.old) <= rows.w.max() / 2
    for region, part in [(None, rows), *rows.groupby("region")]:
        y, weights = part.outcome, {"sample_weight": part.w}
        expected = {
            "auc": [roc_auc_score(y, s, **weights) for s in (part.score, part.new)],
            "brier": [brier_score_loss(y, s, **weights) for s in (part.score, part.new)],
            "recall": [recall_score(y, d, **weights) for d in (part.old, part.yes)],
            "false_positive_rate": [
                recall_score(1 - y, d, **weights) for d in (part.old, part.yes)
            ],
            "net_value": [part.w @ (d * (10 * y - 4)) for d in (part.old, part.yes)],
        }
        found = figures(result, region and {"region": region})
        for metric, (old, new) in expected.items():
            assert found[metric].value == pytest.approx(new)
            assert found[f"{metric}_difference"].value == pytest.approx(new - old)
        gained = part[part.yes & ~part.old]
        assert found["to_yes"].value == pytest.approx(gained.w.sum())
        assert found["to_no"].value == pytest.approx(part.w @ (part.old & ~part.yes))
        assert found["to_yes_base_rate"].value == pytest.approx(
            np.average(gained.outcome, weights=gained.w)
        )


def test_the_interval_of_the_brier_difference_is_students():
    errors = ((ROWS[name] - ROWS.outcome) ** 2 for name in ("new", "score"))
    found = figures(audit())["brier_difference"]
    assert (found.low, found.high) == pytest.approx(ttest_rel(*errors).confidence_interval())


def test_one_row_of_the_table_holds_every_figure():
    assert audit().table(analysis="challenger").auc.item() == figures(audit())["auc"].value


def test_another_scale_or_direction_changes_no_decision():
    expected = figures(audit(**MONEY))
    points = ROWS.assign(new=600 - 200 * ROWS.new)
    turned = audit(points, challenger_direction="opposite", **MONEY)
    both = audit(
        points.assign(score=-points.score), lower_is_positive=True, threshold=-0.5, **MONEY
    )
    for result in (turned, both):
        for metric in ("auc_difference", "recall_difference", "net_value_difference", "to_yes"):
            assert figures(result)[metric] == expected[metric]
        assert figures(result)["brier_difference"].reason == "needs-probability"
        cut = result.audit.challenger.threshold
        assert (points.new <= cut).sum() == (ROWS.score >= 0.5).sum()
        assert "or less" in text_of(result)
    of_no = audit(ROWS.assign(new=1 - ROWS.new), challenger_direction="opposite")
    assert figures(of_no)["brier"].value == pytest.approx(expected["brier"].value)


@pytest.mark.parametrize("direction", [None, "opposite"])
def test_a_challenger_that_runs_the_other_way_is_never_called_worse(direction):
    rows = ROWS if direction else ROWS.assign(new=600 - 200 * ROWS.new)
    rule = {"metric": "auc_difference", "at_least": -0.02}
    result = audit(rows, challenger_direction=direction, require=[rule])
    assert result.audit.challenger.overall.standing == "reversed"
    assert not [finding for finding in result.flagged if finding.code == "challenger-gap"]
    assert result.audit.approval.rules[0].status == "undecided"
    assert "scores run the other way" in text_of(result, page_one=True)
    assert f"--challenger-direction {'same' if direction else 'opposite'}" in text_of(result)
    assert "ranks worse" not in text_of(result)


def test_options_that_cannot_apply_are_refused():
    with pytest.raises(SettingsError, match="every case the same answer"):
        audit(challenger_threshold=50)
    with pytest.raises(SettingsError, match="need --challenger"):
        report_gen.audit(ROWS, challenger_threshold=0.5, **HEALTHY_OPTIONS)


def test_a_few_switched_cases_keep_their_outcomes_to_themselves():
    rows = ROWS.assign(new=ROWS.score.mask(ROWS.index < 6, 0.99))
    found = figures(audit(rows, challenger_threshold=0.5))
    assert 0 < found["to_yes"].value < 5
    assert found["to_yes_base_rate"].value is None


def test_decisions_that_were_given_can_be_challenged():
    rows = two_models(1200, old_noise=3, new_noise=0).assign(said=lambda f: f.score >= 0.5)
    result = audit(rows, score=None, prediction="said")
    assert figures(result)["recall_difference"] == figures(audit(rows))["recall_difference"]
    assert "The second model finds more" in text_of(result)


@pytest.mark.parametrize("sampled", [1, 20])
def test_equal_models_have_intervals_that_cover_zero(sampled):
    """With `sampled`, one negative in so many is kept, and weighted."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        risk = rng.normal(-3 if sampled > 1 else -0.5, 1.3, 600 * sampled)
        y = rng.random(len(risk)) < expit(risk)
        kept = y | (rng.random(len(y)) < 1 / sampled)
        old, new = expit(risk[kept] + rng.normal(0, 0.7, (2, kept.sum())))
        weight = np.where(y[kept], 1.0, sampled) if sampled > 1 else None
        count = np.ones(kept.sum(), int)
        rows = Rows(outcome=Binary(y[kept]), count=count, weight=weight, score=old, challenger=new)
        cases = to_scored(rows, Scoring("probability", 0.2))
        measured, _ = challenge(cases, Settings(challenger_threshold=0.2, **MONEY))
        covered.append(
            {f.metric: f.low <= 0 <= f.high for f in measured.figures if "_diff" in f.metric}
        )
    assert pd.DataFrame(covered).mean().min() >= 0.9


def test_outcomes_on_one_side_never_make_the_challenger_better():
    rows = two_models(6000)
    rows = rows.assign(outcome=rows.outcome.where(rows.score >= 0.5))
    result = audit(rows)
    assert figures(result)["auc_difference"].low > 0  # of two models that are equally good
    assert result.audit.challenger.overall.standing == "possibly_better"
    yes = rows.new >= result.audit.challenger.threshold
    assert figures(result)["to_yes"].value == (yes & (rows.score < 0.5)).sum()
    assert "recall_difference" not in figures(result)
    assert "which favours the second" in text_of(result)
    assert f"against {100 * (rows.score >= 0.5).mean():.0f} today" in text_of(result)


def test_a_challenger_that_saw_the_outcome_is_doubted_and_not_recommended():
    frame = healthy(500).assign(new=lambda d: d.outcome + d.score / 2)
    result = report_gen.audit(frame, outcome="outcome", score="score", challenger="new")
    assert "The second model is too good to be true" in text_of(result, page_one=True)
    assert "challenger" not in [remedy.key for remedy in result.remedies]
