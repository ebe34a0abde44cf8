"""Each cause is told once, in words that its numbers bear out."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import report_gen
from benchmarks.simulate_causes import PLANTED, World, shift
from report_gen.report.document import compose
from report_gen.report.front.stories import all_stories
from report_gen.results.findings import check_key
from tests.support import SALES, SALES_OPTIONS, published, text_of

NOUNS = {"cases": "customers", "positives": "leavers", "negatives": "stayers", "action": "called"}
PLANS = np.array(["Satellite", "Mobile", "Fibre", "Cable"])


def audited(plant=None, world=World(20_000), rename=None, **options):  # noqa: B008
    frame = pd.DataFrame(world.draw(np.random.default_rng(0), plant))
    frame = frame.assign(a=PLANS[frame.a], c=np.where(frame.c, "Men", "Women"))
    frame = frame.assign(b=np.array(["Ica", "Puno", "Lima", "Cusco", "Tacna", "Piura"])[frame.b])
    names = {"a": "plan", "b": "city", "c": "kind"} | (rename or {})
    defaults = {"outcome": "outcome", "score": "score", "groups": list(names.values())}
    return report_gen.audit(frame.rename(columns=names), **defaults | {"nouns": NOUNS} | options)


def test_a_fault_is_told_with_its_figures_and_what_it_explains():
    result = audited(shift(-0.8))
    first, whole = text_of(result, page_one=True), text_of(result)
    assert "Its scores are too low for Fibre customers." in first
    assert "Among Fibre customers, leavers are more common than the scores say." in first
    assert re.search(r"They predicted 2\d in 100; there were 3\d \(likely 3\d to 3\d\)", first)
    assert re.search(r"This also explains (the gap|gaps) for [^.]*Lima", first)
    assert "symptoms of this fault" in whole


@pytest.mark.parametrize(
    ("fault", "headline"),
    [
        ("twice the slope", "Its scores are too extreme for Fibre customers."),
        ("half the slope", "Its scores are too cautious for Fibre customers."),
        ("all too high", "Its scores are too high overall."),
        ("all too sure", "Its scores are too extreme."),
        ("shift in a combination", "Its scores are too high for customers in Fibre + Men."),
    ],
)
def test_each_kind_of_fault_has_its_own_headline(fault, headline):
    assert headline in text_of(audited(PLANTED[fault][0]), page_one=True)


def test_high_and_low_are_on_the_users_own_scale():
    frame = pd.DataFrame(World(20_000).draw(np.random.default_rng(0), shift(0.8)))
    frame = frame.assign(points=(850 - 500 * frame.score).round(), a=PLANS[frame.a])
    options = {"outcome": "outcome", "score": "points", "threshold": 600, "groups": ["a"]}
    result = report_gen.audit(frame, lower_is_positive=True, nouns=NOUNS, **options)
    first = text_of(result, page_one=True)
    assert "Its scores are too low for Fibre customers." in first
    assert "At the same score, leavers are rarer among Fibre customers." in first


def test_a_protected_gap_leads_though_its_cause_is_in_another_column():
    result = audited(shift(-1.2), World(30_000, alike=True), rename={"c": "sex"})
    assert (result.causes[0].group, result.causes[0].protected) == ({"plan": "Fibre"}, True)
    first = text_of(result, page_one=True)
    assert "It misses more leavers among Women customers. Its scores are too low for Fibre" in first
    assert "The cause: Among Fibre customers" in first


def test_only_a_gap_between_people_brings_up_the_law():
    calm, grave = (text_of(audited(rename={"c": name})) for name in ("kind", "sex"))
    assert "the law may bear on it" in grave
    assert "Taken to be about who people are: sex." in grave
    assert "the law may bear on it" not in calm


def test_compas_on_page_one():
    result = report_gen.audit(
        published("compas.csv"),
        **{"outcome": "two_year_recid", "score": "decile_score", "threshold": 5, "yes_is": "bad"},
        groups=["race", "sex", "age_cat"],
        nouns={"cases": "defendants", "positives": "reoffenders", "negatives": "non-reoffenders"},
    )
    first = text_of(result, page_one=True)
    assert "Its false alarms fall heavily on African-American defendants." in first
    assert "45 in 100 (likely 43 to 47), against 22 elsewhere." in first
    assert "It overstates the risk for Female defendants." in first
    assert "36 in 100 (likely 33 to 38), against 45 elsewhere." in first


def test_the_sales_report_keeps_its_explanations():
    text = text_of(report_gen.audit(SALES, **SALES_OPTIONS))
    for heading in (
        "Why one cut-off treats groups differently",
        "The most right answers and the weakest ranking are in the same group",
        "The model ranks better overall than within any one segmento group",
        "Errors that may cancel",
    ):
        assert heading in text
    assert "By ciudad: no clear gap in errors or in ranking." in text


def test_a_small_group_carries_its_warning():
    frame = pd.DataFrame(World(3000, alike=True).draw(np.random.default_rng(0)))
    frame.loc[:59, ["a", "score", "outcome"]] = 7, 0.1, True
    result = report_gen.audit(frame, outcome="outcome", score="score", groups=["a"])
    assert "The group has only 60 cases." in text_of(result, page_one=True)


@pytest.mark.parametrize("seed", range(16))
def test_any_mix_of_faults_gives_one_story_a_cause(seed):
    rng = np.random.default_rng(seed)
    world = World(int(rng.choice([300, 2000, 8000])), rare=seed % 5 == 0)
    table = pd.DataFrame(world.draw(rng))
    logits = np.log(table.score / (1 - table.score))
    for _ in range(seed % 4):
        own = table[rng.choice(["a", "b", "c"])] == rng.integers(2)
        logits = logits.mask(own, rng.normal() + rng.choice([-0.3, 0.4, 1, 2.5]) * logits)
    score = [expit(logits), expit(logits).round(1), logits.round(), -logits][seed % 8 // 2]
    result = report_gen.audit(
        table.assign(score=score, x=logits + rng.normal(size=len(table))).rename(
            columns={"c": "sex"}
        ),
        outcome="outcome",
        score="score",
        groups=["a", "b", "sex"],
        search=["x"] * (seed % 3 == 0),
        threshold=float(score.quantile(0.3 if seed % 8 > 5 else 0.7)),
        lower_is_positive=seed % 8 > 5,
        language=["en", "es"][seed % 2],
    )
    document = compose(result.audit)
    stories = all_stories(document.view, document.parts)
    assert [{*map(check_key, story.findings)} for story in stories] == [
        {*map(check_key, cause.explains)} for cause in result.causes
    ]
    assert not re.search(r"\b(nan|inf)\b|None\b(?! [a-z])|[{}]", text_of(result))
