"""The report of a model of several classes."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import report_gen
from benchmarks import simulate_multiclass as simulation
from report_gen import report
from report_gen.pipeline.commands.demo import demo_sources
from tests.support import command, published, text_of

OF_YES_AND_NO = re.compile(
    r"\b(yeses|noes|a yes|says yes|positives|negatives|cut-offs?|false alarms?|the scores?|"
    r"síes|positivos|negativos|umbral(es)?|puntuaciones)\b",
    re.IGNORECASE,
)
HPC = {"outcome": "obs", "prediction": "pred", "groups": ["Resample"]}
HPC_SCORES = {"class_scores": ["VF", "F", "M", "L"]}


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    sources, options = demo_sources(tmp_path_factory.mktemp("demo"), "multiclass")
    table = pd.read_csv(sources.data)
    return table.assign(said=table[options["class_scores"]].idxmax(axis=1).str[2:]), options


def test_the_demo_tells_its_one_story(tickets):
    table, options = tickets
    result = report_gen.audit(table, **options)
    assert [(c.nature, c.group) for c in result.causes] == [
        ("fault", {"channel": "Chat"}),
        ("change", {"channel": "Chat"}),
        ("limit", {"channel": "Phone"}),
    ]
    page = text_of(result, page_one=True)
    assert "leans too far towards “Billing” for Chat tickets. A correction is ready." in page
    assert "October 2025" in page and "It takes “Returns” for “Delivery”." in page


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize(
    "changes",
    [
        {"challenger": "said", "protected": ["region"]},
        {"class_scores": [], "prediction": "said"},
        {"outcome": None},
    ],
    ids=["probabilities", "a class alone", "no outcomes"],
)
def test_no_yes_no_wording_is_left(tickets, changes, language):
    table, options = tickets
    recent = table[table.date >= "2025-08"]
    result = report_gen.audit(recent, **options | changes, language=language)
    words = text_of(result) + report.letter(result.audit, correction=False).body
    assert not OF_YES_AND_NO.findall(words)


def test_page_one_of_hpc_cv():
    page = text_of(report_gen.audit(published("hpc_cv.csv"), **HPC, **HPC_SCORES), page_one=True)
    assert "The model is too sure of its answers." in page
    assert "It claims 77 right in 100, and gets 71" in page
    assert "Fold" not in page


def test_a_sound_model_that_misses_a_class_says_so():
    result = report_gen.audit(published("hpc_cv.csv"), **HPC)
    assert "It works overall, but misses most “M” cases." in text_of(result, page_one=True)
    assert "that takes its class probabilities" in text_of(result)


def test_fifty_classes_are_cut_to_what_matters():
    table, options = simulation.world(8000, 50, 0, fault=simulation.class_too_likely)
    result = report_gen.audit(table, **options)
    assert len(set(re.findall(r"k\d\d", text_of(result, page_one=True)))) <= 8
    assert "12 of 50 classes" in (text := text_of(result))
    assert "The confusion matrix" not in text


def test_a_shift_in_the_answers_is_seen_without_outcomes(tickets):
    table = tickets[0][tickets[0].date >= "2025-09"].copy()
    table.loc[(table.date >= "2025-12") & (table.said == "Returns"), "said"] = "Sales"
    options = {"prediction": "said", "task": "multiclass", "date": "date", "period": "2025-12"}
    text = text_of(report_gen.audit(table, **options, name="routing"))
    assert "Its answers have shifted." in text
    assert re.search(r"It now answers “(Sales|Returns)” for", text)


def test_correcting_a_balanced_model_warns_of_the_rare_classes():
    rng = np.random.default_rng(0)
    kind = rng.choice(3, 6000, p=[0.8, 0.15, 0.05])
    table = pd.DataFrame(rng.normal(size=(6000, 3)) + np.eye(3)[kind], columns=list("uvw"))
    table["kind"] = np.array(["usual", "scarce", "rare"])[kind]
    train, new = table[:3000], table[3000:]
    model = LogisticRegression(class_weight="balanced").fit(train[list("uvw")], train.kind)
    result = report_gen.audit(new, outcome="kind", model=model, train=train, splits=2)
    assert [(cause.nature, cause.group) for cause in result.causes] == [("fault", {})]
    assert "fewer of the rarer classes" in text_of(result, page_one=True)
    decided = result.decide(new, remedy="best")
    assert (decided.recommendation == decided.kind).mean() > 0.8


def test_a_stored_run_is_drawn_again_and_digested(tmp_path):
    flags = ["--outcome", "obs", "--prediction", "pred", "--format", "json", "--out", tmp_path]
    flags += [part for name in HPC_SCORES["class_scores"] for part in ("--class-score", name)]
    assert command("run", published("hpc_cv.csv"), *flags).exit_code == 0
    (run,) = tmp_path.glob("hpc_cv-*")
    again = tmp_path / "again"
    assert command("render", run, "--format", "xlsx", "--out", again).exit_code == 0
    assert command("digest", run, "--format", "html", "--out", again).exit_code == 0
    (digest,) = again.glob("*/digest.json")
    assert json.loads(digest.read_text())["models"][0]["verdict"] == "fault"
    assert "too sure of its answers" in next(digest.parent.glob("*.html")).read_text()
