"""The digest's opening and rows, for two models and for fifty."""

import datetime
import html
import re

import pytest

from report_gen.report.digest import writers
from report_gen.report.digest.rows import failed_row, summary
from report_gen.report.words.language import Words
from report_gen.results.digest import Digest, ModelRow
from report_gen.settings import Settings

LANGUAGES = pytest.mark.parametrize("language", ["en", "es"])


def audited(name, verdict, **more):
    words = {"title": name, "label": verdict, "headline": "Why.", "action": "Do."}
    reports = {"pdf": "full.pdf", "html": "full.html"}
    return ModelRow(name=name, verdict=verdict, reports=reports, **words, **more)


def digest_of(rows, language="en"):
    return Digest(
        version="1",
        name="digest",
        period="2026-12",
        date=datetime.date(2027, 1, 3),
        settings=Settings(language=language),
        models=sorted(rows, key=lambda row: row.rank),
    )


def fifty(language):
    kinds = [
        *[("fault", {})] * 12,
        *[("fault", {"exit_code": 4, "direction": "worse"})] * 4,
        *[("uneven", {"exit_code": 4}), ("unsure", {"exit_code": 4})] * 3,
        *[("uneven", {}), ("unsure", {}), ("sound", {}), ("sound", {})] * 4,
    ]
    rows = [audited(f"model {chr(65 + n)}", kind, **more) for n, (kind, more) in enumerate(kinds)]
    failures = ["late", "late", "late", "settings"] * 3
    rows += [failed_row(f"<i>{n}", Settings(), language, f) for n, f in enumerate(failures)]
    return digest_of(rows, language)


def every_form(digest):
    """The page, and the mail's two bodies."""
    letter = writers.letter(digest, [], correction=False)
    pages = ["page" * bool(row.reports) for row in digest.models]
    return writers.render(digest, pages, "html", None).decode(), letter.html, letter.body


@LANGUAGES
def test_the_counts_take_in_every_model_once(language):
    digest = fifty(language)
    said = summary(Words(digest.settings), digest)
    counts = [int(line.split()[0]) for line in (said.verdict.headline, *said.others)]
    assert counts == [16, 6, 3, 9, 4, 4, 8] and sum(counts) == len(digest.models)
    assert len(said.news) == 2 and max(len(line.split()) for line in said.news) < 20


def test_no_fault_is_not_said_of_the_model_that_misses_a_rule():
    digest = digest_of([audited("Churn", "sound"), audited("Fraud", "uneven", exit_code=4)])
    assert writers.as_text(digest).startswith(
        "1 model misses an approval rule: Fraud.\n\n1 model shows no fault: Churn.\n"
    )
    assert summary(Words(digest.settings), digest).verdict.tone == "alarm"


@LANGUAGES
def test_a_shared_failure_is_explained_once_and_names_every_model(language):
    digest = fifty(language)
    failed = [row for row in digest.models if row.failure]
    for form in every_form(digest):
        text = html.unescape(form)
        assert [text.count(why) for why in {row.headline for row in failed}] == [1, 1]
        assert all(row.title in text for row in failed)
    assert not any("<i>" in form for form in every_form(digest)[:2])


def test_where_all_are_late_the_subject_says_so():
    digest = digest_of([failed_row(name, Settings(), "en", "late") for name in "abc"])
    subject = writers.letter(digest, [], correction=False).subject
    assert subject.endswith("3 models are still waiting for their data.")


def test_the_rows_after_a_shared_failure_link_to_their_own_pages():
    page = every_form(fifty("en"))[0]
    links = re.findall(r'href="#(model-\d+)"', page)
    assert len(links) == 38 and links == re.findall(r'id="(model-\d+)"', page)
