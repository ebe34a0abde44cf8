"""Earlier months that are tiny, on another scale, or beyond the model."""

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import report_gen
from report_gen import DataError
from tests.analyses.months import Runs, month
from tests.support import HEALTHY_OPTIONS, healthy, text_of


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


def sources(result):
    history = result.audit.history
    return [m.period for m in history.earlier], {m.period: m.differs_in for m in history.unlike}


@pytest.mark.parametrize("rows", [1, 4])
def test_a_month_of_under_five_cases_shows_only_its_size(runs, rows):
    stray = month(1, n=rows).assign(score=0.717385)
    result = runs.audit(stray, month(2), month(3))
    shown = [f for f in result.audit.estimates if f.at == {"period": "2020-01"} and f.value]
    assert {f.metric for f in shown} == {"cases"}
    assert [f.value for f in shown if not f.group] == [rows]
    assert b"0.717385" not in result.audit.to_json()
    assert "too few" in text_of(result)
    assert "too few" in text_of(runs.audit(stray, month(2)))


def test_an_audit_needs_five_cases():
    frame = healthy(12).assign(outcome=[0, 1] * 6)
    with pytest.raises(DataError, match="needs 5 cases or more, and this one has 4"):
        report_gen.audit(frame[:4], **HEALTHY_OPTIONS)
    for rows in (5, 9, 12):
        assert "Fewer than 100" in text_of(report_gen.audit(frame[:rows], **HEALTHY_OPTIONS))


@pytest.mark.parametrize(
    ("then", "now", "threshold"),
    [
        ("score * 100", "score", 0.5),
        ("(score > 0.5) * 1", "score", 0.5),
        ("score", "score * 100", 50),
        ("score", "(score > 0.5) * 1", 0.5),
    ],
)
def test_a_month_on_another_scale_is_not_compared(runs, then, now, threshold):
    frames = [month(n).eval(f"score = {scale}") for n, scale in enumerate((then, now, now), 1)]
    result = runs.audit(*frames, threshold=threshold)
    assert sources(result) == (["2020-02"], {"2020-01": "scale"})
    assert not result.flagged
    assert "January 2020 are not compared: their scores are on another scale" in text_of(result)


def test_a_month_that_the_model_cannot_score_is_not_compared(runs):
    train = healthy(seed=99).rename(columns={"score": "x"})
    model = LogisticRegression().fit(train[["x"]], train.outcome)
    frame = pd.concat([month(1), month(2), month(3)], ignore_index=True)
    frame = frame.rename(columns={"score": "x"})
    frame.loc[0, "x"] = None
    result = runs.audit(frame, score=None, model=model)
    assert sources(result) == (["2020-02"], {"2020-01": "features"})
    assert "January 2020 are not compared: the model cannot score some" in text_of(result)
    with pytest.raises(DataError, match="could not score"):
        runs.audit(frame, score=None, model=model, number=1)
