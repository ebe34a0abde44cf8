import base64
import html
import io
import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import report_gen
from report_gen.errors import SettingsError
from report_gen.report import colours
from report_gen.report.document import compose
from tests.support import (
    HEALTHY_OPTIONS,
    ROOT,
    SALES,
    SALES_FLAGS,
    SALES_OPTIONS,
    command,
    healthy,
    pdf_pages,
    text_of,
)

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10">{}</svg>'


def picture(kind="PNG", mode="RGB", size=(90, 30)):
    saved = io.BytesIO()
    Image.effect_noise(size, 40).convert(mode).save(saved, kind)
    return saved.getvalue()


def decoded(uri):
    return base64.b64decode(uri.partition(",")[2])


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def calm():
    return report_gen.audit(healthy(), **HEALTHY_OPTIONS, short=True)


@pytest.fixture
def page(calm, tmp_path):
    return lambda **look: calm.save(tmp_path / "a.html", **look).read_text(encoding="utf-8")


def test_render_draws_the_stored_run_in_a_new_look_and_leaves_it_alone(tmp_path, caplog):
    data, runs, out = shutil.copy(SALES, tmp_path), tmp_path / "runs", tmp_path / "out"
    command("run", data, *SALES_FLAGS, "--format", "html,xlsx", "--out", runs)
    (run,) = runs.glob("[!.]*")
    before = files(run)
    (tmp_path / SALES.name).unlink()

    same = command("render", run, "--format", "html,xlsx", "--out", out).stdout.splitlines()
    for again, kind in zip(same, ("html", "xlsx"), strict=False):
        assert (tmp_path / again).read_bytes() == next(run.glob(f"*.{kind}")).read_bytes()

    (tmp_path / "logo.png").write_bytes(picture())
    (tmp_path / "look.toml").write_text(
        'logo = "logo.png"\npaper = "Letter"\norganisation = "Example Ltd"\npurpose = "Calls"\n'
        '[nouns]\npositives = "buyers"\n[labels]\nsegmento = "kind of shop"'
    )
    done = command("render", run, "--config", tmp_path / "look.toml", "--short", "--out", out)
    pdf = done.stdout.splitlines()[0]
    first = PdfReader(pdf).pages[0]
    assert (first.mediabox.width, first.mediabox.height) == (612, 792)
    assert [image.image.size for image in first.images] == [(90, 30)]
    assert "/Interpolate" not in first.images[0].indirect_reference.get_object()
    for words in ("EXAMPLE LTD", "Calls.", "buyers", "kind of shop"):
        assert words in pdf_pages(pdf)[0]
    assert files(run) == before
    assert caplog.messages == []


def test_the_owner_and_version_are_on_record(page):
    text = page(owner="Head of sales", model_version="4.2", short=False)
    assert "Head of sales" in text
    assert "4.2" in text.partition('id="record"')[2]


def test_the_short_form_keeps_only_sections_with_findings():
    short = text_of(report_gen.audit(SALES, **SALES_OPTIONS, short=True))
    assert "By segmento" in short
    assert "By ciudad" not in short
    assert "Glossary" not in short


def test_any_accent_is_legible_and_never_the_colour_of_a_flag():
    def luminance(colour):
        shares = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
        linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    rng = np.random.default_rng(0)
    for accent in ("#ffffff", "#000000", *(f"#{n:06x}" for n in rng.integers(0, 2**24, 300))):
        for used in (colours.legible(accent), colours.for_marks(accent)):
            assert 1.05 / (luminance(used) + 0.05) >= 4.5
    assert colours.for_marks("#1f5fa8") == "#1f5fa8"
    assert {colours.for_marks(c) for c in (colours.FLAGGED, "#FF0000", "#ffa500")} == {
        colours.SLATE
    }


@pytest.mark.parametrize(("accent", "dots"), [("#00695c", "#00695c"), ("#c2410c", colours.SLATE)])
def test_the_accent_reaches_text_and_charts(page, accent, dots):
    text = page(accent=accent)
    chart = decoded(re.search(r'<img src="([^"]*)', text)[1]).decode()
    assert f"uppercase;\n  color: {colours.legible(accent)}" in text
    assert dots in chart
    assert colours.FLAGGED not in chart


def test_a_large_logo_is_shrunk_to_rgb(calm, tmp_path):
    (tmp_path / "logo.jpg").write_bytes(picture("JPEG", "CMYK", (3000, 1000)))
    saved = calm.save(tmp_path / "a.json", logo=tmp_path / "logo.jpg")
    logo = Image.open(io.BytesIO(decoded(json.loads(saved.read_text())["logo"])))
    assert (logo.size, logo.mode) == ((600, 200), "RGB")


def test_a_logo_of_16_bits_keeps_its_grey(calm, tmp_path):
    Image.fromarray(np.full((9, 9), 100 * 257, np.uint16)).save(tmp_path / "logo.png")
    saved = calm.save(tmp_path / "a.json", logo=tmp_path / "logo.png")
    logo = Image.open(io.BytesIO(decoded(json.loads(saved.read_text())["logo"])))
    assert logo.getpixel((0, 0)) == (100, 100, 100, 255)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", None, "Cannot read the logo"),
        ("a.png", lambda: b"", "not a whole PNG"),
        ("a.png", lambda: picture()[:200], "not a whole PNG"),
        ("a.gif", lambda: picture("GIF"), "not a whole PNG"),
        ("a.png", lambda: bytes(20_000_001), "over 20 MB"),
        ("a.svg", lambda: b"<svg", "not a valid SVG"),
        ("a.svg", lambda: b"<html/>", "not a valid SVG"),
        ("a.svg", lambda: SVG.format(" " * 200_000).encode(), "over 200 KB"),
        ("a.svg", lambda: SVG.format('<image href="b.png"/>').encode(), "another file"),
        ("a.svg", lambda: SVG.format("<style>@import 'b.css';</style>").encode(), "another file"),
        ("a.svg", lambda: SVG.format('<g fill="url(b.svg#x)"/>').encode(), "another file"),
    ],
)
def test_a_logo_that_cannot_be_used_is_refused(page, tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content())
    with pytest.raises(SettingsError, match=message):
        page(logo=tmp_path / name)


def test_an_svg_logo_is_drawn_but_a_template_fetches_nothing(calm, tmp_path, caplog):
    shapes = '<linearGradient id="g"><stop stop-color="teal"/></linearGradient>'
    shapes += '<rect width="9" height="9" fill="url( \'#g\')"/>'
    shapes += '<text x="10" y="8" font-size="5">Acme</text>'
    (tmp_path / "logo.svg").write_text(SVG.format(shapes))
    (tmp_path / "private.png").write_bytes(picture())
    private = (tmp_path / "private.png").as_uri()
    (tmp_path / "front.html").write_text(
        f'{{% include "default/front.html" %}}<img alt="" src="{private}">'
        f'<link rel="attachment" href="{private}"><link rel="stylesheet" href="{private}">'
    )
    path = calm.save(tmp_path / "a.pdf", logo=tmp_path / "logo.svg", templates=tmp_path)
    reader = PdfReader(path)
    assert "Acme" in pdf_pages(path)[0]
    assert not reader.attachments
    assert not any(sheet.images for sheet in reader.pages)
    assert sum("reads no file or address" in message for message in caplog.messages) == 3


def test_templates_override_ours_and_can_build_on_them(page, tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "custom.css").write_text("h1 { color: teal }")
    (tmp_path / "sections" / "method.html").write_text(
        '{% include "default/section.html" %}<p>Ask {{ audit.settings.owner }}.</p>'
    )
    text = page(templates=tmp_path, short=False, owner="R&D")
    assert "h1 { color: teal }" in text
    assert text.index('id="method"') < text.index("Ask R&amp;D.") < text.index('id="glossary"')


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("\n{% if %}", r"front\.html, at line 2"),
        ("{{ document.nothing }}", "no attribute 'nothing'"),
        ("{{ 1 / 0 }}", "division by zero"),
        ('{% include "../outside.html" %}', "there is no"),
        ("{{ web_font.__globals__ }}", "unsafe"),
    ],
)
def test_a_broken_template_is_named(page, tmp_path, template, message):
    (tmp_path / "outside.html").write_text("private")
    (tmp_path / "look").mkdir()
    (tmp_path / "look" / "front.html").write_text(template)
    with pytest.raises(SettingsError, match=message):
        page(templates=tmp_path / "look")


def test_a_missing_folder_of_templates_is_refused(page, tmp_path):
    with pytest.raises(SettingsError, match="does not exist"):
        page(templates=tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["front", "report", "contents", "section", "blocks"])
def test_a_template_copied_from_the_first_release_still_works(tmp_path, name):
    shutil.copy(ROOT / "tests" / "data" / "templates-1" / f"{name}.html", tmp_path)
    result = report_gen.audit(SALES, **SALES_OPTIONS, require=[{"metric": "auc", "at_least": 0.6}])
    front = compose(result.audit).front
    text = html.unescape(result.save(tmp_path / "a.html", templates=tmp_path).read_text("utf-8"))
    for words in (front.verdicts[0].headline, front.cause, front.action, 'id="glossary"'):
        assert words in text


def test_what_templates_can_see(page, tmp_path):
    (tmp_path / "section.html").write_text(
        "[{{ audit.settings.owner }}|{{ audit.estimates[0].metric }}|{{ document.title }}|"
        "{{ document.when is string }}|{{ document.sections|length > 1 }}|{{ medium }}|"
        "{{ accent }}|{{ ink }}|{{ section.key }}|{{ section.question }}|{{ section.heading }}|"
        "{{ section.blocks|length }}|{{ document.front.label }}|{{ document.front.direction }}]"
    )
    start = "[Sales|cases|Model|True|True|screen|#1f5fa8|#1f5fa8|record|Appendix|"
    expected = f"{start}What was audited, exactly|1|No fault found|first]"
    assert expected in page(templates=tmp_path, short=False, owner="Sales")
