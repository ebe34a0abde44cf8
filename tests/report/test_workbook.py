import io
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest

import report_gen
from report_gen import report
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, command, healthy, stored

AWKWARD = ["=1+1", "{=A1}", "+cmd|x", "@SUM(A1)", "https://example.com/a", "<r>a & b</r>", "007"]


def opened(result):
    return openpyxl.load_workbook(io.BytesIO(report.render(result.audit, "xlsx")))


def records(sheet):
    head, *rows = sheet.iter_rows()
    return [{h.value: cell for h, cell in zip(head, row, strict=True)} for row in rows]


@pytest.fixture(scope="module")
def result():
    rule = {"metric": "recall", "at_least": 0.6, "each": "segmento"}
    return report_gen.audit(SALES, **SALES_OPTIONS, require=[rule], nouns={"positives": "buyers"})


@pytest.fixture(scope="module")
def book(result):
    return opened(result)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    assert command("demo", "--splits", 2, "--format", "xlsx,html", "--out", out).exit_code == 0
    return out


def test_figures_are_numbers_with_formats_under_the_users_nouns(book):
    bodega = next(row for row in records(book["Groups"]) if row["Group"].value == "Bodega")
    found = bodega["Buyers found\n(recall)"]
    assert (found.value, found.number_format) == (pytest.approx(24 / 59), "0.0%")
    assert bodega["Buyers found: low"].value == pytest.approx(0.2909, abs=1e-4)
    assert (bodega["Cases\n(cases)"].value, bodega["Column"].value) == (174, "segmento")


def test_heads_are_frozen_and_a_small_group_is_warned_of(book):
    assert all(sheet.freeze_panes.endswith("2") for sheet in book)
    combinations = records(book["Combinations"])
    assert len(combinations) == 4 * 6 + 4 * 4 + 6 * 4
    assert all("Fewer than 100 cases" in row["Notes"].value for row in combinations)


def test_findings_rules_and_checks_are_in_words(result, book):
    assert any("Bodega" in row["Finding"].value for row in records(book["Findings"]))
    rules = {row["Group"].value: row["Result"].value for row in records(book["Rules"])}
    assert (rules["Bodega"], rules["Mayorista"]) == ("not met", "met")
    checks = [row["Result"].value for row in records(book["Checks"])]
    assert len(checks) == len(result.findings)
    assert checks[: len(result.flagged)] == ["flagged"] * len(result.flagged)


def test_every_figure_of_the_demo_is_there_under_a_name_in_words(demo):
    book, audit = openpyxl.load_workbook(next(demo.glob("*/*.xlsx"))), stored(demo)
    cells = [value for sheet in book for row in sheet.values for value in row]
    have = Counter(f"{value:.9g}" for value in cells if isinstance(value, int | float))
    figures = (e.get(key) for e in audit["estimates"] for key in ("value", "low", "high"))
    assert not Counter(f"{value:.9g}" for value in figures if value) - have
    codes = {word for e in audit["estimates"] for word in (e["analysis"], e["metric"], *e["at"])}
    codes |= {
        str(e["at"][key]) for e in audit["estimates"] for key in e["at"].keys() & {"rule", "bar"}
    }
    shown = {value.partition("\n")[0] for value in cells if isinstance(value, str)}
    shown -= {remedy["key"] for remedy in audit["remedies"]}  # what `decide --remedy` takes
    assert not codes & (shown | set(book.sheetnames))
    assert next(demo.glob("*/*.html")).stat().st_size < 500_000


def test_no_label_becomes_a_formula_a_link_or_a_number():
    table = healthy()
    table["region"] = np.resize(AWKWARD, len(table))
    result = report_gen.audit(table, **HEALTHY_OPTIONS, name="=2+2", labels={"region": "=3+3"})
    labels = {row["Group"].value for row in records(opened(result)["Groups"])}
    assert labels >= set(AWKWARD)
    with zipfile.ZipFile(io.BytesIO(report.render(result.audit, "xlsx"))) as file:
        sheets = b"".join(file.read(name) for name in file.namelist() if "worksheets" in name)
    assert not any(mark in sheets for mark in (b"<f>", b"<f ", b"hyperlink"))


def test_every_group_is_there_and_a_tiny_one_shows_only_its_size():
    table = healthy()
    table["region"] = [f"shop {n % 40}" for n in range(len(table) - 3)] + ["tiny"] * 3
    book = opened(report_gen.audit(table, **HEALTHY_OPTIONS | {"groups": ["region"]}))
    assert book["Groups"].max_row == 1 + 1 + 41
    rows = [row for sheet in book for row in sheet.values if "tiny" in row]
    assert {value for row in rows for value in row if isinstance(value, int | float)} == {3}


def test_the_same_audit_gives_the_same_bytes(result, book):
    assert report.render(result.audit, "xlsx") == report.render(result.audit, "xlsx")
    assert book.properties.created.date() == result.audit.date
    assert book.properties.modified == book.properties.created


def test_the_findings_are_one_row_a_cause_and_explain_every_flag(result, book):
    rows = records(book["Findings"])
    assert len(rows) == len(result.causes)
    explained = [row["Flagged checks that it explains"].value.split("; ") for row in rows]
    assert sum(map(len, explained)) == len(result.flagged)
    assert rows[0]["Finding"].value in repr(result)


def test_each_remedy_is_there_with_its_gain(result, book):
    rows = records(book["Remedies"])
    assert [row["Code"].value for row in rows] == [remedy.key for remedy in result.remedies]
    gains = [remedy.gain and pytest.approx(remedy.gain.value) for remedy in result.remedies]
    assert [row["Gain"].value for row in rows] == gains
    assert any(remedy.gain for remedy in result.remedies)
