import html
import re
from html.parser import HTMLParser

import pytest
from fontTools.ttLib import TTFont

import report_gen
from report_gen import report
from report_gen.report.document import compose
from report_gen.resources import ASSETS
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy

MARKUP = '<script>alert(1)</script>"><img src=x>{{ 7 * 7 }}'


def elements(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.fixture(scope="module")
def result():
    return report_gen.audit(SALES, **SALES_OPTIONS)


@pytest.fixture(scope="module")
def page(result):
    return report.render(result.audit, "html").decode()


def test_it_is_one_small_file_that_asks_for_nothing(page):
    found = elements(page)
    assert not {"script", "iframe", "object", "form"} & {tag for tag, _ in found}
    targets = [a[key] for _, a in found for key in ("src", "href") if key in a]
    targets += re.findall(r'url\("?([^)]*)', page)
    assert any(target.startswith("data:font/woff2") for target in targets)
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert "default-src 'none'" in page
    assert len(page.encode()) < 300_000


def test_every_link_has_its_place_and_every_chart_its_text(page):
    found = elements(page)
    ids = [a["id"] for _, a in found if "id" in a]
    links = {a["href"][1:] for tag, a in found if tag == "a"}
    assert len(ids) == len(set(ids))
    assert "checks" in links
    assert links <= set(ids)
    assert all(a["alt"] for tag, a in found if tag == "img")


def test_the_ranges_of_one_column_take_the_same_width(page):
    font = TTFont(ASSETS / "fonts/SourceSans3-Regular.ttf")
    ranges = r'<small class="range"(?: style="padding-right: ([\d.]+)em")?>([^<]*)'

    def ems(padding, text):
        advances = (font["hmtx"][font.getBestCmap()[ord(c)]][0] for c in text)
        return float(padding or 0) + sum(advances) / font["head"].unitsPerEm

    tables = [table for table in page.split("<table") if 'class="range"' in table]
    assert tables
    for table in tables:
        rows = table.partition("<tbody>")[2].partition("</tbody>")[0].split("</tr>")[:-1]
        widths = [[ems(*found) for found in re.findall(ranges, row)] for row in rows]
        assert all(max(column) - min(column) < 0.1 for column in zip(*widths, strict=True))


def test_a_notebook_shows_page_one_apart_from_its_own_styles(result):
    ((tag, frame),) = elements(result._repr_html_())
    assert tag == "iframe"
    assert "sandbox" in frame
    assert "What to do" in frame["srcdoc"]
    assert "Bodega" in frame["srcdoc"]
    assert "Glossary" not in frame["srcdoc"]
    assert len(frame["srcdoc"]) < 50_000


def test_users_text_stays_text():
    table = healthy().replace({"North": "<script>"})
    words = dict.fromkeys(("name", "organisation", "owner", "purpose"), MARKUP)
    result = report_gen.audit(table, **HEALTHY_OPTIONS, **words, labels={"region": MARKUP})
    ((_, frame),) = elements(result._repr_html_())
    mail = report.letter(result.audit, correction=False).html
    for page in (report.render(result.audit, "html").decode(), frame["srcdoc"], mail):
        assert all(tag != "script" and a.get("src") != "x" for tag, a in elements(page))
        assert MARKUP in html.unescape(page)


def test_the_mail_has_an_html_twin_that_needs_no_style_sheet_or_picture(result):
    subject, body, twin = report.letter(result.audit, correction=False)
    front, found = compose(result.audit).front, elements(twin)
    assert subject.startswith(front.label)
    assert not {"style", "link", "img", "script", "table", "a"} & {tag for tag, _ in found}
    figures = (figure.meaning for figure in front.figures)
    for words in (front.verdicts[0].headline, front.cause, front.action, front.scope, *figures):
        assert words in body
        assert words in html.unescape(twin)
