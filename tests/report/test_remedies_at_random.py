"""Whatever the table and the options, the advice agrees with the remedies and with `decide`."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import report_gen
from report_gen.results.questions.remedies import best_remedy
from tests.support import text_of


def random_audit(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([60, 400, 2500, 2500]))
    area, sex = rng.integers(4, size=n), rng.integers(2, size=n)
    truth = rng.choice([-3, -1, 1]) + 0.5 * area + rng.choice([0, 1]) * sex + rng.normal(0, 1.3, n)
    faults = rng.choice([0, 0, 1.5, -1.5], 3) @ np.array([area == 2, sex, np.ones(n)])
    said = rng.choice([1, 1, 2]) * truth + faults + rng.choice([0, 1]) * rng.normal(size=n)
    kind = rng.choice(["probability", "probability", "points", "deciles"])
    score = {
        "probability": expit(said).round(rng.choice([2, 12])),
        "points": (600 - 40 * said).round(),
        "deciles": pd.qcut(said, 10, labels=False) + 1,
    }[kind]
    frame = pd.DataFrame({"area": np.array(list("NSEW"))[area], "sex": np.array(["M", "F"])[sex]})
    frame = frame.assign(
        score=score, y=rng.random(n) < expit(truth), tenure=rng.integers(50, size=n)
    )
    frame = frame.assign(
        second=expit(truth) * (-1 if kind == "points" else 1), w=rng.choice([1, 5], n)
    )
    frame = frame.assign(
        customer=np.arange(n) // 3, taken=said + rng.normal(size=n) > np.median(said)
    )
    rules = [
        {"threshold": float(np.quantile(score, rng.uniform(0.3, 0.8)))},
        {"prediction": "taken"},
    ]
    options = [*rules, rules[0], {"top": "30%"} if kind != "deciles" else rules[0]][rng.integers(4)]
    for extra in (
        {"value_per_positive": 10, "cost_per_yes": int(rng.choice([1, 4, 12]))},
        {"challenger": "second"},
        {"cluster": "customer"},
        {"weight": "w"},
        {"search": ["tenure"]},
        {"yes_is": "good"},
        {} if "top" in options else {"target_recall": 0.9},
    ):
        options = options | (extra if rng.random() < 0.3 else {})
    options |= {
        "lower_is_positive": kind == "points",
        "groups": ["area", "sex"][: rng.integers(1, 3)],
    }
    return frame, report_gen.audit(frame, outcome="y", score="score", **options)


@pytest.mark.parametrize("seed", range(10))
def test_the_advice_agrees_with_the_remedies(seed):
    frame, result = random_audit(seed)
    ranked = [remedy for remedy in result.remedies if remedy.key != "review"]
    best, text = best_remedy(result.remedies), text_of(result)
    assert [remedy.recommended for remedy in ranked] == [remedy is best for remedy in ranked]
    assert best is None or (best.gain.low > 0 and not best.widens)
    assert not re.search(r"\b(nan|inf|None)\b|about −|\{", text)
    assert ("A correction is ready" in text) <= bool(best and best.key == "recalibrate")
    for remedy in ranked:
        assert remedy.column != "sex" and not any("sex" in group for group in remedy.groups)
        if remedy.gain is None:
            continue
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            answers = result.decide(frame, remedy=remedy.key).recommendation
        yeses, mass = remedy.effect("yeses"), frame.w if result.audit.settings.weight else 1
        if result.audit.scoring.top:
            assert (answers == "yes").sum() <= 0.3 * len(
                frame
            ) and yeses.after <= yeses.before * 1.001
        elif len(frame) > 1000 and remedy.gain.metric != "net_value":
            assert ((answers == "yes") * mass).sum() == pytest.approx(yeses.after, rel=0.15)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert result.errors().model_error.abs().is_monotonic_decreasing
