"""A regression's report says what is true of it, and nothing that only fits a yes/no model."""

import re

import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace

import report_gen
from benchmarks.simulate_regression import OPTIONS, plant, world
from report_gen import report
from report_gen.report.document import compose
from tests.support import command, published, stored, text_of

YES_OR_NO = re.compile(
    r"\b(yeses|says yes|positives?|negatives?|cut-offs?|false alarms?|scores?(?![- ](tests|drift))"
    r"|ranking|AUC|recall|probabilit\w+|nan|inf)\b",
    re.IGNORECASE,
)


def run(table, **options):
    return report_gen.audit(table, **OPTIONS | options)


def with_columns(kind, n, **columns):
    return world(kind, n, 1).assign(**columns)


AUDITS = {
    "sound": lambda: run(world("log-normal", 1500, 1), tolerance="30%"),
    "tiny": lambda: run(world("log-normal", 8, 1)),
    "zeros": lambda: run(world("mostly-zero", 4000, 1)),
    "group": lambda: run(plant(world("log-normal", 3000, 1), "30% low"), currency="USD"),
    "signed": lambda: run(plant(world("normal", 3000, 1), "shift")),
    "slope": lambda: run(plant(world("normal", 3000, 1), "too extreme")),
    "capped": lambda: run(plant(world("log-normal", 3000, 1), "capped")),
    "scatter": lambda: run(world("normal", 3000, 1, scatter=1.8), protected=["a"]),
    "intervals": lambda: run(
        with_columns("log-normal", 1500, lo=lambda t: t.p - 60, hi=lambda t: t.p + 60),
        lower="lo",
        upper="hi",
    ),
    "spot": lambda: run(
        with_columns("log-normal", 6000, y=lambda t: t.y * np.where(t.x > 1, 1.4, 1)), search=["x"]
    ),
    "no outcomes": lambda: run(
        world("log-normal", 500, 1).drop(columns="y"), reference=world("log-normal", 500, 2)
    ),
}
SAYS = {
    "sound": "The actual average is 137.",
    "tiny": "too few cases to judge",
    "zeros": "Many amounts are 0.",
    "group": "low for cases whose a is “a2”. A correction is ready.",
    "signed": "Among cases whose a is “a2”, actual amounts are lower than estimated.",
    "slope": "Its estimates are too extreme.",
    "capped": "Its highest estimates run 34% low.",
    "scatter": "Its errors are 1.7 times as large",
    "intervals": "Its intervals are too narrow for cases whose a is “a3”.",
    "spot": "low for cases with x 1 or more",
    "no outcomes": "is the average estimate",
}


@pytest.mark.parametrize("name", AUDITS)
def test_page_one_tells_it_and_no_page_speaks_of_yes_and_no(name):
    result = AUDITS[name]()
    assert SAYS[name] in text_of(result, page_one=True)
    assert not YES_OR_NO.search(text_of(result))
    spanish = replace(result.audit, settings=replace(result.audit.settings, language="es"))
    assert not re.search(r"[Pp]untua|[Uu]mbral|positivos", report.render(spanish, "html").decode())


def test_the_owner_is_told_a_weak_spot_by_its_column():
    assert re.search(r"check its answers for x (1|from 1) ", text_of(AUDITS["spot"](), True))


def test_amounts_of_either_sign_get_no_percentages():
    assert "%" not in text_of(AUDITS["signed"](), page_one=True)


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_cause_is_told_in_amounts_and_its_percentage_is_not_repeated(language):
    result = run(plant(world("log-normal", 3000, 1), "30% low"), language=language)
    front = compose(result.audit).front
    evidence = front.attention[1].text
    assert "%" in front.verdicts[0].headline and "%" not in front.scope + evidence
    estimate, actual, gap, low, high = (
        float(n.replace(",", ".")) for n in re.findall(r"\d+(?:[.,]\d+)?", evidence)[:5]
    )
    assert low < gap < high and gap == pytest.approx(actual - estimate, abs=1.5)


def test_dear_homes_are_said_to_be_assessed_low():
    path = published("ccao_ratios_sample.csv")
    result = report_gen.audit(path, outcome="sale_price", prediction="assessed", groups=["town"])
    assert "The largest actual amounts. They are estimated 16% low." in text_of(
        result, page_one=True
    )
    assert "New Trier" not in text_of(result, page_one=True)
    assert not YES_OR_NO.search(text_of(result))


def test_rules_are_met_or_not_in_the_metric_s_own_units():
    rules = [{"metric": "wape", "at_most": 0.2}, {"metric": "mae", "at_most": 150, "each": "a"}]
    audit = run(world("log-normal", 1500, 1), require=rules).audit
    assert [result.status for result in audit.approval.rules] == ["not_met", "met"]
    summary = report.render(audit, "md").decode()
    assert "at most 20%" in summary.replace("\\", "")
    assert not YES_OR_NO.search(summary)


def test_the_demo_has_one_story_in_every_format(tmp_path):
    formats = "--format", "html,xlsx"
    assert command("demo", "--task", "regression", "--out", tmp_path, *formats).exit_code == 0
    (cause,) = (c for c in stored(tmp_path)["causes"] if c["nature"] == "fault")
    assert cause["group"] == {"region": "North"}
    book = openpyxl.load_workbook(next(tmp_path.glob("*/*.xlsx")))
    cells = (cell for sheet in book for row in sheet.values for cell in row)
    texts = {cell for cell in cells if isinstance(cell, str)}
    assert [text for text in texts if YES_OR_NO.search(text)] == []
