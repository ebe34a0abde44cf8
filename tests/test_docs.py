import re

import pytest

from scripts import keywords, options_table, schema
from tests.support import ROOT, command, stored

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_table_of_options_is_current():
    assert options_table.PAGE.read_text() == options_table.current_page()


def test_the_published_schema_is_current():
    assert schema.PATH.read_text() == schema.schema_text()


def test_the_keywords_for_editors_are_current():
    assert keywords.PATH.read_text() == keywords.source()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize(
    ("page", "failing"), [("scorecard.md", {"grade": "BB"}), ("hiring.md", {"race": "Black"})]
)
def test_a_worked_example_runs_as_written(page, failing, tmp_path, monkeypatch):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], {})
    (tmp_path / "audit.toml").write_text(blocks["toml"])
    typed, _, exit_code = blocks["console"].splitlines()
    assert command(*typed.split()[2:]).exit_code == int(exit_code)
    verdicts = [v for r in stored("output")["approval"]["rules"] for v in r["verdicts"]]
    assert [v["group"] for v in verdicts if v["status"] == "not_met" and len(v["group"]) < 2] == [
        failing
    ]
    assert next(iter(failing.values())) in next(tmp_path.glob("output/*/summary.md")).read_text()
