"""Page one gives the step that fits the likeliest cause, and shows nothing that misleads."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.special import expit

import report_gen
from report_gen.pipeline.restyle import restyled
from report_gen.report.blocks import printed
from report_gen.report.document import compose
from report_gen.report.front.budget import length
from tests.analyses.months import Runs, all_fall, month
from tests.support import HEALTHY_OPTIONS, healthy


def front(result, language="en"):
    return compose(restyled(result.audit, {"language": language})[0]).front


def steps(result, language="en"):
    return [printed(step) for step in front(result, language).decision.blocks]


def shuffled(frame):
    return frame.assign(score=np.random.default_rng(0).permutation(frame.score))


@pytest.mark.parametrize("n", [200, 2000])
def test_after_a_collapse_the_data_is_checked_first(tmp_path, n):
    result = Runs(tmp_path).audit(*(month(m, n=n) for m in (1, 2, 3)), month(4, shuffled, n))
    check, meanwhile = steps(result)
    assert check.startswith("Data team: first check") and "matched and exported" in check
    assert "only if the data proves right" in meanwhile
    assert "is ready" not in front(result).verdicts[0].headline
    assert "se cruzaron y exportaron" in steps(result, "es")[0]


@pytest.mark.parametrize("kind", ["amounts", "classes"])
def test_any_kind_of_model_can_collapse_against_its_reference(tmp_path, kind):
    rng = np.random.default_rng(0)
    said = rng.normal(100, 20, 1000)
    frame = pd.DataFrame({"y": said + rng.normal(0, 8, 1000), "said": said})
    if kind == "classes":
        frame = frame.apply(lambda c: pd.cut(c, [0, 90, 110, 300], labels=list("abc")).astype(str))
    frame.to_csv(path := tmp_path / "before.csv", index=False)
    broken = frame.assign(said=rng.permutation(frame.said))
    result = report_gen.audit(broken, outcome="y", prediction="said", reference=str(path))
    assert "matched and exported" in steps(result)[0]


@pytest.mark.parametrize(("before", "now"), [(shuffled, shuffled), (None, all_fall)])
def test_a_model_that_never_worked_or_still_ranks_has_not_collapsed(tmp_path, before, now):
    result = Runs(tmp_path).audit(month(1, before), month(2, before), month(3, now))
    assert result.verdict == "fault"
    assert "matched" not in " ".join(steps(result))


@pytest.fixture(scope="module")
def by_age():
    """Calibrated, and the young are at higher risk."""
    rng, n = np.random.default_rng(0), 30_000
    age = rng.choice(["young", "middle", "old"], n)
    score = expit(rng.normal(-1.3, 1.1, n) + 0.7 * (age == "young"))
    return pd.DataFrame({"age": age, "score": score, "y": (rng.random(n) < score) * 1})


@pytest.mark.parametrize(
    ("language", "told"),
    [("en", r"earn about [\d,]+ more, but widen .* young"), ("es", r"\d.*ampliaría .* young")],
)
def test_a_remedy_that_is_held_back_has_its_gain_and_its_reason(by_age, language, told):
    money = {"value_per_positive": 100, "cost_per_yes": 30}
    result = report_gen.audit(by_age, outcome="y", score="score", groups=["age"], **money)
    text = " ".join(steps(result, language))
    assert re.search(told, text)
    assert not re.search(r"0[.,]\d", text)  # no other cut-off is suggested beside it


def test_a_correction_that_is_held_back_is_said_to_have_been_tried():
    frame = healthy(8000)
    frame.loc[frame.region == "North", "score"] *= 0.6
    audit = report_gen.audit(frame, **HEALTHY_OPTIONS).audit
    harm = {"recommended": False, "reason": "widens-gap", "widens": ({"channel": "Web"},)}
    result = report_gen.Result(replace(audit, remedies=(replace(audit.remedies[0], **harm),)))
    assert re.search(r"correction was tried\. It would .*, but widen .* Web", steps(result)[0])
    assert re.search(r"Se probó una corrección\..* ampliaría .* Web", steps(result, "es")[0])


@pytest.mark.parametrize(("start", "scale"), [(0, 1), (10, 0.01)])
def test_an_illustrated_cut_off_is_round_and_gives_the_counts_beside_it(by_age, start, scale):
    frame = by_age.assign(score=start + scale * by_age.score)
    options = {"groups": ["age"], "threshold": start + scale / 2}
    audit = report_gen.audit(frame, outcome="y", score="score", **options).audit
    at = {"rule": "half_false_positives"}
    row = {e.metric: e.value for e in audit.estimates if e.at == at and not e.group}
    cutoff = row["printed_threshold"]
    assert cutoff == round(cutoff, 2 if scale == 1 else 4)
    assert row["yeses"] == (frame.score >= cutoff).sum()
    today = ((by_age.score >= 0.5) & (by_age.y == 0)).sum()
    assert 0.49 < row["false_positives"] / today < 0.61


@pytest.mark.parametrize(("n", "by_group"), [(57, False), (3000, True)])
def test_groups_are_charted_only_on_enough_cases(n, by_group):
    result = report_gen.audit(healthy(n), **HEALTHY_OPTIONS)
    for language in ("en", "es"):
        assert ("North" in front(result, language).chart[-1].alt) == by_group


def test_near_perfect_results_name_training_on_these_cases_first():
    frame = healthy(2000)
    learnt = frame.assign(score=0.65 * frame.outcome + 0.35 * frame.score)
    result = report_gen.audit(learnt, **HEALTHY_OPTIONS)
    trained, copied, _ = steps(result)
    assert trained.startswith("Model team: check that the model was not trained on these cases")
    assert copied.startswith("Data team") and "copied" in copied
    assert "no se entrenó con estos casos" in steps(result, "es")[0]


def test_digits_in_names_are_not_counted_as_numbers():
    assert length("Zone 1 has 12.5, and Zone 12 has 1", ["Zone 1", "Zone 12"]) == (9, 2)
    frame = healthy(8000)
    frame.loc[frame.region == "North", "score"] *= 0.6
    plain, coded = (
        report_gen.audit(frame.assign(region=frame.region + suffix), **HEALTHY_OPTIONS)
        for suffix in ("-a-b-c-d", "-1-2-3-4")
    )
    for language in ("en", "es"):
        rooms = front(plain, language).room, front(coded, language).room
        assert rooms[0][1] == rooms[1][1]


def test_a_rule_on_the_auc_gives_its_scale():
    rule = {"metric": "auc", "at_least": 0.95}
    result = report_gen.audit(healthy(2000), **HEALTHY_OPTIONS, require=[rule])
    assert (
        "coin toss gets 50, perfection 100): 81 (likely 79 to 83). The rule asks for at least 95."
        in front(result).verdicts[1].detail
    )
    assert "el azar saca 50" in front(result, "es").verdicts[1].detail
