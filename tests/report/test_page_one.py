"""Page one's length on real tables, and the body that follows it."""

import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import report_gen
from report_gen.pipeline.commands.demo import demo_sources
from report_gen.pipeline.restyle import restyled
from report_gen.report import document
from report_gen.report.blocks import Part, Section, Text, printed
from report_gen.report.charts.canvas import Chart
from report_gen.report.document import compose
from report_gen.report.sections.overview.section import with_outcomes
from report_gen.report.writers.pdf import to_pdf
from tests.support import (
    HEALTHY_OPTIONS,
    SALES,
    SALES_OPTIONS,
    healthy,
    pdf_pages,
    published,
    text_of,
)

CENSUS = {"outcome": "employed", "score": "predicted_probability", "prediction": "prediction"}
CENSUS |= {"groups": ["SEX", "RAC1P"]}
TABLES = {
    "sales_scored.csv": SALES_OPTIONS,
    "compas.csv": {
        "outcome": "two_year_recid",
        "score": "decile_score",
        "threshold": 5,
        "challenger": "v_decile_score",
        "groups": ["race", "sex", "age_cat"],
    },
    "nba_games.csv": {
        "outcome": "prob1_outcome",
        "score": "prob1",
        "date": "date",
        "period": "2022-03",
        "name": "NBA forecasts",
        "groups": ["team1"],
    },
    "telco_churn.csv": {
        "outcome": "Churn",
        "model": "baseline",
        "splits": 0,
        "groups": ["Contract", "InternetService", "SeniorCitizen"],
    },
    "german_credit.csv": {"outcome": "class", "positive": "0", "model": "baseline", "splits": 0},
    "aSAH.csv": {
        "outcome": "outcome",
        "positive": "Poor",
        "score": "wfns",
        "threshold": 3,
        "challenger": "s100b",
    },
    "census_reference.csv": CENSUS,
    "census_analysis.csv": CENSUS | {"reference": "census_reference.csv"},
    "hpc_cv.csv": {
        "outcome": "obs",
        "prediction": "pred",
        "class_scores": ["VF", "F", "M", "L"],
        "groups": ["Resample"],
    },
    "solubility_test.csv": {"outcome": "solubility", "prediction": "prediction"},
    "ccao_ratios_sample.csv": {
        "outcome": "sale_price",
        "prediction": "assessed",
        "groups": ["town"],
    },
    "apistrat.csv": {
        "outcome": "api00",
        "prediction": "api99",
        "weight": "pw",
        "groups": ["stype"],
    },
}


def length(text):
    return len(text.split()), len(re.findall(r"\d+(?:[.,]\d+)*", text))


def assert_short(audit):
    """On paper each link is "Page 2": a word and a number more than on a screen."""
    for language, link in (("en", "Details"), ("es", "Detalles")):
        worded, _ = restyled(audit, {"language": language})
        text = text_of(report_gen.Result(worded), page_one=True).replace(link, "Page 2")
        words = length(text)[0]
        for name in sorted(compose(worded).view.names_with_digits, key=len, reverse=True):
            text = text.replace(name, "name")
        numbers = length(text)[1]
        assert 60 < words <= 250, text
        assert numbers <= 45, text


def test_compas_keeps_its_chart_its_fault_and_its_steps_in_both_languages():
    audit = report_gen.audit(published("compas.csv"), **TABLES["compas.csv"]).audit
    for language in ("en", "es"):
        front = compose(restyled(audit, {"language": language})[0]).front
        assert any(isinstance(block, Chart) for block in front.attention)
        assert all(name in front.verdicts[0].headline for name in ("African-American", "Female"))
        assert len(front.decision.blocks) >= 2
        assert "Less than 25" in " ".join(map(printed, [*front.attention, *front.lines]))


def rules_for(options):
    metric = "recall" if "score" in options or "model" in options else "r2"
    metric = "accuracy" if "class_scores" in options else metric
    metric = "selection_rate" if "reference" in options else metric
    each = [{"each": column} for column in options.get("groups", [])[:1]]
    return [{"metric": metric, "at_least": 0.75, **where} for where in ({}, *each)]


@pytest.mark.parametrize("with_rules", [False, True], ids=["plain", "rules"])
@pytest.mark.parametrize("name", TABLES)
def test_page_one_has_at_most_250_words_and_45_numbers(name, with_rules):
    options = TABLES[name] | {"require": rules_for(TABLES[name]) * with_rules}
    table = SALES if name == SALES.name else published(name)
    options |= {key: published(options[key]) for key in options.keys() & {"reference"}}
    assert_short(report_gen.audit(table, **options).audit)


@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_the_other_demos_are_as_short(tmp_path, task):
    sources, options = demo_sources(tmp_path, task)
    result = report_gen.audit(sources.data, **options)
    assert result.verdict == "fault"
    assert_short(result.audit)


def test_the_demo_tells_one_story(tmp_path):
    sources, options = demo_sources(tmp_path)
    front = compose(report_gen.audit(sources.data, **options, splits=0).audit).front
    verdict = front.verdicts[0]
    assert (
        verdict.headline == "Its scores are too low for Marketplace leads. A correction is ready."
    )
    assert (front.direction, "October 2025" in verdict.detail) == ("worse", True)
    assert [block.lead for block in front.attention if isinstance(block, Text)] == [front.cause]
    assert front.action == "Model team: correct the scores for Marketplace."
    assert front.lines[0].lead == "A trade-off, not a fault." and "Bodega" in front.lines[0].text
    assert all(figure.line for figure in front.figures)


def test_the_demo_is_as_short_on_paper_and_needs_no_smaller_type(tmp_path, monkeypatch):
    sources, options = demo_sources(tmp_path)
    audit = report_gen.audit(sources.data, **options, splits=2, require=rules_for(options)).audit
    assert_short(audit)
    monkeypatch.setattr("report_gen.report.writers.pdf._SCALES", (1.0,))
    for look in ({"paper": "A4"}, {"paper": "Letter", "language": "es"}):
        whole = compose(restyled(audit, look)[0])
        headings = [replace(section, blocks=[]) for section in whole.sections]
        first = pdf_pages(to_pdf(replace(whole, sections=headings)))[0]
        words, numbers = length(first)
        assert words <= 250 and numbers <= 45
        assert whole.front.limits[0].lead in first


@pytest.fixture(scope="module")
def faulty():
    frame = healthy(6000)
    frame.loc[frame.region == "North", "score"] *= 0.6
    return report_gen.audit(frame, **HEALTHY_OPTIONS).audit


def ask_only(monkeypatch, *parts):
    monkeypatch.setattr(document, "parts_of", lambda view: [with_outcomes(view), *parts])


def test_a_cause_that_no_section_words_is_told_by_its_declared_name(faulty, monkeypatch):
    ask_only(monkeypatch)
    front = compose(faulty).front
    assert front.label == "Fault found"
    assert front.verdicts[0].headline == front.cause == "Scores too high or low: North."
    assert front.action == "Model team: find out why."


def test_a_flagged_finding_without_a_cause_is_told_too(faulty, monkeypatch):
    ask_only(monkeypatch)
    front = compose(msgspec.structs.replace(faulty, causes=())).front
    assert front.verdicts[0].tone != "calm"
    assert front.cause


def test_a_question_with_nothing_to_report_takes_a_line_and_goes_to_the_appendix(
    faulty, monkeypatch
):
    quiet = Section("extra", "Any more?", "There is no more", [Text("A table.")], quiet=True)
    ask_only(monkeypatch, Part([quiet]))
    sections = {section.key: section for section in compose(faulty).sections}
    assert sections["other-checks"].blocks == [Text("There is no more.", "Any more?", "extra")]
    assert (sections["extra"].question, sections["extra"].blocks) == ("Appendix", quiet.blocks)


def test_the_body_starts_with_the_first_cause(faulty):
    whole = compose(faulty)
    link = next(block.link for block in whole.front.attention if isinstance(block, Text))
    linked = next(section for section in whole.sections if section.key == link)
    assert whole.sections[0].question == linked.question


def test_long_names_many_causes_and_warnings_still_fit_one_page():
    frame = healthy(9000)
    long = "{} district of the old northern trade area"
    frame["race"], frame["sex"] = frame.region.map(long.format), frame.channel.map(long.format)
    frame["age"] = np.resize(["under thirty years", "over thirty years"], len(frame))
    frame.loc[frame.region == "North", "score"] *= 0.6
    frame.loc[frame.channel == "Web", "score"] **= 0.6
    frame.loc[::2, "score"] *= 0.8
    frame.loc[::11, "score"] = np.nan
    options = HEALTHY_OPTIONS | {"groups": ["race", "sex", "age"]}
    result = report_gen.audit(
        frame.assign(second=frame.score[::-1].to_numpy()),
        **options,
        challenger="second",
        require=rules_for(options),
        name="The model that ranks small business loan applications, second generation",
        organisation="A savings and loan association",
        purpose="Chooses whom to call. " * 9,
    )
    assert len(result.causes) > 3
    assert_short(result.audit)
    whole = compose(restyled(result.audit, {"paper": "Letter", "language": "es"})[0])
    assert len(pdf_pages(to_pdf(replace(whole, sections=[])))) == 1
