"""What must hold for every declared metric, check, question and section.

A new one passes once some audit in `AUDITS` measures it or, for a check, flags it.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.special import expit, softmax

import report_gen
from report_gen import report
from report_gen.analyses.tasks.binary.performance import FORMULAS
from report_gen.declarations import CHECKS, METRICS, Check
from report_gen.declarations.groups import PERFORMANCE
from report_gen.declarations.kinds import Message
from report_gen.pipeline.questions import QUESTIONS
from report_gen.pipeline.questions.study import Study
from report_gen.report import sections
from report_gen.report.blocks import Part
from report_gen.report.document import compose
from report_gen.report.view import View
from report_gen.report.words.language import Words
from report_gen.report.words.vocabulary import check_name, metric_name
from report_gen.resources import ASSETS
from report_gen.results import Estimate, Finding
from report_gen.results.findings import Gap, check_key
from report_gen.results.sorting_causes import sort_into_causes
from report_gen.results.verdict import verdict_of
from report_gen.settings import Settings
from tests.support import HEALTHY_OPTIONS, healthy, text_of

LANGUAGES = ["en", *(path.stem for path in (ASSETS / "translations").glob("*.po"))]
MIDDLE = np.array([0, 0.6, 0])


def cases(seed, n=9000):
    """The outcome follows `x`. The model is too low in one region, and noisy in another."""
    rng = np.random.default_rng(seed)
    region, x, z = rng.choice(list("NSEW"), n), rng.normal(size=n), rng.normal(size=n)
    truth = 1.5 * x + 0.8 * (region == "W")
    seen = truth - 1.0 * (region == "N") + np.where(region == "S", 2, 0.1) * rng.normal(size=n)
    seen = np.where(z > 1.2, -seen, seen)
    p, classes = expit(seen), softmax(np.outer(seen, [-1, 0, 1]) + MIDDLE, axis=1)
    true_classes = softmax(np.outer(truth, [-1, 0, 1]) + MIDDLE, axis=1)
    labels = np.array(list("abc"))
    return pd.DataFrame(
        {
            "region": region,
            "sex": rng.choice(["F", "M"], n),
            "x": x,
            "z": z,
            "p": p,
            "points": (500 + 50 * seen).round(),
            "other": expit(truth + np.where(region == "E", 3, 0) * rng.normal(size=n)),
            "grade": np.array(list("ABC"))[np.searchsorted([0.3, 0.7], p)],
            "said": p >= 0.5,
            "y": rng.random(n) < expit(truth),
            "amount": 100 + 10 * truth + rng.normal(0, 5, n),
            "estimate": 100 + 10 * seen,
            "skewed": (100 + 10 * truth) * np.exp(0.7 * z),
            "second_estimate": 100 + 10 * truth,
            "kind": labels[(rng.random((n, 1)) > true_classes.cumsum(axis=1)[:, :2]).sum(axis=1)],
            "guess": labels[classes.argmax(axis=1)],
            "second_guess": labels[true_classes.argmax(axis=1)],
            **dict(zip(labels, classes.T, strict=True)),
        }
    )


def earlier():
    """Another mix of cases, which the model got right."""
    frame = cases(1)
    frame = frame[(frame.x > -0.3) & (frame.z < 0.5)]
    return frame.assign(y=np.random.default_rng(2).random(len(frame)) < frame.p)


MONEY = {"value_per_positive": 10, "cost_per_yes": 3}
REFITS = {"model": "baseline", "features": ["x", "region"], "splits": 2}
AUDITS = {
    "everything": lambda: (
        {"outcome": "y", "score": "p", "challenger": "other", "search": ["z"], "grade": "grade"}
        | {"reference": earlier(), "require": [{"metric": "auc", "at_least": 0.9}], **MONEY}
    ),
    "points": lambda: {"outcome": "y", "score": "points", "top": "20%"},
    "decisions": lambda: {"outcome": "y", "prediction": "said"},
    "no groups": lambda: {"outcome": "y", "score": "p", "groups": []},
    "no outcomes": lambda: {"score": "p"},
    "estimates": lambda: {
        "outcome": "later",
        "score": "p",
        "reference": earlier().rename(columns={"y": "later"}),
    },
    "refits": lambda: {"outcome": "y", **REFITS},
    "amounts": lambda: (
        {"outcome": "amount", "prediction": "estimate", "challenger": "second_estimate"}
        | {"tolerance": "10%"}
    ),
    "skewed amounts": lambda: {"outcome": "skewed", "prediction": "second_estimate"},
    "amounts without outcomes": lambda: {"prediction": "estimate", "task": "regression"},
    "refits of amounts": lambda: {"outcome": "amount", "task": "regression", **REFITS},
    "classes": lambda: (
        {"outcome": "kind", "prediction": "guess", "class_scores": list("abc")}
        | {"challenger": "second_guess"}
    ),
    "classes without outcomes": lambda: {"prediction": "guess", "task": "multiclass"},
    "a class alone": lambda: {"outcome": "kind", "prediction": "guess"},
    "refits of classes": lambda: {"outcome": "kind", "task": "multiclass", **REFITS},
}


@cache
def result_of(name):
    return report_gen.audit(cases(0), **{"groups": ["region", "sex"]} | AUDITS[name]())


@cache
def measured():
    """Every value of each metric, in a figure or in a test, over all the audits."""
    values = {}
    for audit in (result_of(name).audit for name in AUDITS):
        for e in audit.estimates:
            if isinstance(e, Estimate):
                values.setdefault(e.metric, []).extend({e.value, e.low, e.high} - {None})
        for gain in filter(None, (remedy.gain for remedy in audit.remedies)):
            values.setdefault(gain.metric, [])
        for finding in audit.findings:
            if finding.gap:
                values.setdefault(finding.metric, [])
    return values


def test_every_metric_has_a_formula_and_keeps_within_its_bounds():
    assert set(measured()) == set(METRICS)
    assert set(FORMULAS) == set(PERFORMANCE)
    for metric, values in measured().items():
        low, high = METRICS[metric].bounds
        assert low < high
        assert all(low - 1e-9 <= value <= high + 1e-9 for value in values), metric


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_metric_and_check_has_a_name(language):
    words, english = (Words(Settings(language=code)) for code in (language, "en"))
    names = [(metric_name(words, m).plain, metric_name(english, m).plain) for m in METRICS]
    names += [(check_name(words, code), check_name(english, code)) for code in CHECKS]
    for name, in_english in names:
        assert name and "{" not in name
        assert language == "en" or name != in_english or " " not in name


def test_what_is_not_declared_raises():
    for table in (METRICS, CHECKS):
        with pytest.raises(LookupError, match="not declared"):
            table["made-up"]


def test_every_check_is_told_on_page_one_when_it_is_flagged():
    told = set()
    for audit in (result_of(name).audit for name in AUDITS):
        flagged = [check_key(f) for f in audit.findings if f.status == "flagged"]
        explained = [check_key(key) for cause in audit.causes for key in cause.explains]
        assert sorted(map(hash, flagged)) == sorted(map(hash, explained))
        for cause in audit.causes:
            alone = {check_key(key) for key in cause.explains}
            findings = [f for f in audit.findings if f.status != "flagged" or check_key(f) in alone]
            front = compose(replace(audit, findings=findings, causes=(cause,))).front
            assert front.verdicts[0].tone != "calm"
            assert any(front.attention) or any(front.lines)
            told |= {key.code for key in cause.explains}
    assert told == set(CHECKS)
    assert all(METRICS[check.metric].size_that_matters for check in CHECKS.values())
    assert {check.question for check in CHECKS.values()} <= {q.key for q in QUESTIONS}


def test_a_check_that_no_section_knows_is_told_by_its_name(monkeypatch):
    check = Check(Message("Fewer yeses are right"), "recall", "groups", "limit")
    monkeypatch.setitem(CHECKS, "new-gap", check)
    calm = report_gen.audit(healthy(), **HEALTHY_OPTIONS)
    gap = Gap(0.4, 0.7, -0.3, -0.4, -0.2, 1e-9, 250)
    new = Finding("new-gap", {"region": "East"}, {}, "recall", "flagged", None, gap, 0.05, 75)
    audit = replace(calm.audit, findings=[*calm.findings, new])
    audit = replace(audit, causes=sort_into_causes(audit.findings, audit.scoring.kind))
    page = text_of(report_gen.Result(audit), page_one=True)
    assert (calm.verdict, verdict_of(audit)) == ("sound", "uneven")
    assert "fewer yeses are right" in page.lower() and "East" in page
    assert "no group is shown to do worse" not in page


def test_every_question_is_asked_of_some_audit(monkeypatch):
    met, offers = set(), Study.offers

    def noting(study, need):
        met.update(q.needs for q in QUESTIONS if all(offers(study, each) for each in q.needs))
        return offers(study, need)

    monkeypatch.setattr(Study, "offers", noting)
    for options in AUDITS.values():
        report_gen.audit(cases(0, 600), **{"groups": ["sex"]} | options() | {"splits": 0})
    assert met == {question.needs for question in QUESTIONS}


@pytest.mark.parametrize("name", AUDITS)
def test_the_report_is_drawn_whatever_is_absent(name):
    audit = result_of(name).audit
    for language in LANGUAGES:
        spoken = replace(audit, settings=replace(audit.settings, language=language))
        assert report.render(spoken, "html") and report.render(spoken, "xlsx")
        assert report.letter(spoken, correction=False).subject


def test_every_section_has_an_audit_that_needs_it_and_one_that_does_not():
    views = [View(result_of(name).audit) for name in AUDITS]
    filled = {part: set() for parts in sections.PARTS.values() for part in parts}
    for view in views:
        asked = sections.PARTS[view.audit.scoring.task, view.audit.data.has_outcomes]
        for part, seen in filled.items():
            seen.add(part in asked and part(view) != Part())
    for part, seen in filled.items():
        assert seen == {True, False} or part.__name__ in ("rounding_part", "sample_part"), part
