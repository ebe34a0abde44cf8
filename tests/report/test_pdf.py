import io
import json
import logging
import os
import re
import subprocess
import sys
import textwrap

import pytest
from pypdf import PdfReader

import report_gen
from report_gen import report
from tests.support import HEALTHY_OPTIONS, SALES, SALES_OPTIONS, healthy, pdf_pages

RULE = {"metric": "recall", "at_least": 0.2}
WITHOUT = """
import cffi
dlopen = cffi.FFI.dlopen
def refuse(self, name, *flags):
    if {library!r} in str(name).lower():
        raise OSError(name)
    return dlopen(self, name, *flags)
cffi.FFI.dlopen = refuse
"""


def python_without(library, code, folder):
    script = WITHOUT.format(library=library) + textwrap.dedent(code)
    environment = {k: v for k, v in os.environ.items() if k != "SOURCE_DATE_EPOCH"}
    return subprocess.run(
        [sys.executable, "-c", script, SALES],
        cwd=folder,
        env=environment | {"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def audit():
    return report_gen.audit(SALES, **SALES_OPTIONS, require=[RULE], organisation="A & B").audit


@pytest.fixture(scope="module")
def pdf(audit):
    return report.render(audit, "pdf")


@pytest.fixture(scope="module")
def reader(pdf):
    return PdfReader(io.BytesIO(pdf))


def tags(element):
    element = element.get_object()
    if isinstance(element, dict) and "/S" in element:
        yield element
        for child in element["/K"]:
            yield from tags(child)


def test_the_same_audit_gives_the_same_bytes_and_no_complaint(audit, pdf, caplog):
    assert report.render(audit, "pdf") == pdf
    assert caplog.messages == []
    assert len(pdf) < 500_000


def test_it_declares_both_standards(audit, reader):
    metadata = reader.root_object["/Metadata"].get_data().decode()
    assert 'pdfaid:part="3" pdfaid:conformance="A"' in metadata
    assert "<pdfuaid:part>1</pdfuaid:part>" in metadata
    assert metadata.count("<rdf:RDF") == metadata.count("</rdf:RDF>") == 1
    assert reader.root_object["/Lang"] == "en"
    assert reader.metadata.author == "A & B"
    assert reader.metadata["/CreationDate"] == f"D:{audit.date:%Y%m%d}"


def test_every_chart_says_what_it_shows(reader):
    everything = tags(reader.root_object["/StructTreeRoot"]["/K"][0])
    alts = [tag["/Alt"] for tag in everything if tag["/S"] == "/Figure"]
    assert len(alts) >= 5
    assert all(len(alt) > 30 for alt in alts)
    assert "Bodega" in alts[0]


def test_contents_and_bookmarks_lead_to_the_right_pages(pdf, reader):
    pages = pdf_pages(pdf)
    marks = [mark for mark in reader.outline if not isinstance(mark, list)][1:]
    (listing,) = (number for number, page in enumerate(pages) if "CONTENTS" in page)
    contents = reader.pages[listing].extract_text(extraction_mode="layout")
    assert listing > 0
    assert len(marks) >= 4
    for mark in marks:
        number = reader.get_destination_page_number(mark)
        assert mark.title.upper() in pages[number]
        assert re.search(rf"{re.escape(mark.title)} +{number + 1}\b", contents)


def test_a_calm_page_one_has_room_for_the_contents(tmp_path):
    result = report_gen.audit(healthy(), **HEALTHY_OPTIONS | {"groups": ["channel"]})
    first, *others = pdf_pages(result.save(tmp_path / "a.pdf", paper="Letter"))
    assert "CONTENTS" in first
    assert "By channel:" not in first
    assert "By channel:" in " ".join(others)


def test_what_is_up_for_approval_carries_its_figures(audit, reader):
    (attached,) = reader.attachments["audit.json"]
    assert json.loads(attached) == json.loads(audit.to_json())
    assert next(reader.attachment_list).creation_date.date() == audit.date


def test_page_one_takes_smaller_type_where_a_template_leaves_it_less_room(tmp_path):
    (tmp_path / "custom.css").write_text(".scope { padding-bottom: 260pt }")
    result = report_gen.audit(SALES, **SALES_OPTIONS | {"groups": ["segmento"]}, short=True)
    path = result.save(tmp_path / "a.pdf", templates=tmp_path)
    first, *others = pdf_pages(path)
    assert "What this cannot tell" in first
    assert "Bodega" in others[0]
    assert not PdfReader(path).attachments


def test_a_glyph_that_no_font_has_is_reported_with_the_remedy(tmp_path, caplog):
    table = healthy().replace({"North": "North\U0010fffd"})
    result = report_gen.audit(table, **HEALTHY_OPTIONS | {"groups": ["region"]}, short=True)
    caplog.set_level(logging.CRITICAL, "weasyprint")  # as many programs do
    caplog.set_level(logging.WARNING)
    path = result.save(tmp_path / "a.pdf")
    (record,) = caplog.records
    assert (record.name, record.levelname) == ("report_gen", "WARNING")
    assert "U+10FFFD" in record.message
    assert "Install a font" in record.message
    assert "North□" in pdf_pages(path)[0]


def test_other_complaints_of_the_renderer_surface(tmp_path, caplog):
    (tmp_path / "custom.css").write_text("h1 { colr: red }")
    result = report_gen.audit(healthy(), **HEALTHY_OPTIONS, short=True)
    result.save(tmp_path / "a.pdf", templates=tmp_path)
    (record,) = caplog.records
    assert record.name == "report_gen"
    assert "colr" in record.message


def test_without_the_subsetter_it_is_silent_repeatable_and_leaves_no_trace(tmp_path):
    done = python_without(
        "subset",
        """
        import gc, logging, os, sys, time
        import matplotlib, report_gen
        from PIL import ImageFile
        gc.disable()
        logging.basicConfig()
        result = report_gen.audit(sys.argv[1], outcome="compro", score="prob", short=True)
        def state():
            loggers = map(logging.getLogger, ("", "weasyprint", "report_gen", "fontTools"))
            return (
                dict(dict.items(matplotlib.rcParams)), dict(os.environ), gc.isenabled(),
                [(each.level, each.disabled, [*each.filters]) for each in loggers],
                [*logging.root.handlers], ImageFile.LOAD_TRUNCATED_IMAGES,
            )
        before = state()
        result.save("a.pdf")
        assert state() == before
        later = time.time() + 3600
        time.time = lambda: later
        matplotlib.rcParams.update({"path.simplify_threshold": 1, "path.sketch": (1, 100, 2)})
        result.save("b.pdf")
        assert sorted(os.listdir()) == ["a.pdf", "b.pdf"]
        """,
        tmp_path,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


def test_without_pango_the_message_says_what_to_install(tmp_path):
    done = python_without(
        "pango",
        """
        import sys
        from report_gen.cli import main
        sys.argv[1:] = ["run", sys.argv[1], "--outcome", "compro", "--score", "prob"]
        main()
        """,
        tmp_path,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: Writing a PDF needs Pango")
    assert "apt-get install" in done.stderr
    assert "--format html" in done.stderr
