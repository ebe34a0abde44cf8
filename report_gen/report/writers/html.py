"""The report as a page, which is also what the PDF is printed from."""

import base64
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import SandboxedEnvironment

from report_gen.cores import in_spare_process
from report_gen.errors import SettingsError
from report_gen.report.blocks import Table
from report_gen.report.charts.canvas import Chart
from report_gen.report.colours import for_marks, legible
from report_gen.report.document import Document
from report_gen.report.front.budget import PageRoom
from report_gen.report.words.language import Words, plain
from report_gen.report.writers.printing import draw_chart
from report_gen.resources import ASSETS, TEMPLATES
from report_gen.settings import Settings

_EMS = {" ": 0.2, "\u00a0": 0.2, ".": 0.25, ",": 0.25, "t": 0.34, "o": 0.54, "%": 0.82}
_SHORT_LINES, _MOST_CONTENTS_ON_PAGE_ONE = 18, 8


class _Compiled(jinja2.BytecodeCache):
    """Compiling our templates takes longer than filling them, and a digest fills them often."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()
_OPTIONS: dict[str, Any] = {
    "autoescape": True,
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
}


def to_html(document: Document, templates: Path | None = None) -> str:
    return fill("report.html", document, templates, medium="screen")


def to_notebook(document: Document) -> str:
    return fill("notebook.html", document, None, medium="screen")


def fill(name: str, document: Document, templates: Path | None, medium: str, **more: str) -> str:
    return rendered(name, templates, _values(document) | {"medium": medium, **more})


def rendered(name: str, templates: Path | None, values: dict[str, Any]) -> str:
    environment = _environment(templates)
    environment.globals |= values
    try:
        return environment.get_template(name).render()
    except Exception as error:
        if templates is None:
            raise
        raise SettingsError(_template_fault(error, templates)) from None


def _environment(templates: Path | None) -> jinja2.Environment:
    """A user's templates come first, reach ours as `default/…`, and run in a sandbox."""
    ours = jinja2.FileSystemLoader([TEMPLATES, ASSETS])
    if templates is None:
        environment = jinja2.Environment(loader=ours, bytecode_cache=_COMPILED, **_OPTIONS)
    elif templates.is_dir():
        loaders = [jinja2.FileSystemLoader(templates), ours, jinja2.PrefixLoader({"default": ours})]
        environment = SandboxedEnvironment(loader=jinja2.ChoiceLoader(loaders), **_OPTIONS)
    else:
        raise SettingsError(f"The folder of templates, {templates}, does not exist.")
    environment.filters |= {
        "ems": _ems,
        "image": _image,
        "is_short": _is_short,
        "kind": lambda block: type(block).__name__.lower(),
        "range_widths": _range_widths,
    }
    return environment


def _values(document: Document) -> dict[str, Any]:
    return {
        "document": document,
        "audit": document.view.audit,
        "keys": {section.key for section in document.sections},
        **_contents(document),
        **look_values(document.view.settings, document.view.words),
    }


def look_values(settings: Settings, w: Words) -> dict[str, Any]:
    """What every template needs, whatever it lays out."""
    return {
        "language": str(w.locale).replace("_", "-"),
        "organisation": plain(settings.organisation or ""),
        "accent": legible(settings.accent),
        "ink": for_marks(settings.accent),
        "web_font": _web_font,
        "words": {
            "audit": w.say("Model audit"),
            "page": w.say("Page"),
            "details": w.say("Details"),
            "contents": w.say("Contents"),
            "appendix": w.say("Appendix"),
            "logo": w.say("Logo"),
        },
    }


def _contents(document: Document) -> dict[str, Any]:
    """They close a calm page one. Otherwise they follow it, or the page that is signed."""
    contents: dict[str, str] = {}
    for section in document.sections:
        contents.setdefault(section.question, section.key)
    lines = (f"{question} 1" for question in contents)
    has_room = PageRoom(*document.front.room).take(document.view.words.say("Contents"), *lines)
    is_short = len(contents) <= _MOST_CONTENTS_ON_PAGE_ONE and not document.front.attention
    is_calm = has_room and is_short and not any(s.new_page for s in document.sections[:1])
    following = (section for section in document.sections if is_calm or not section.new_page)
    return {
        "contents": list(contents.items()),
        "contents_on_page_one": is_calm,
        "after_contents": next(following, None) if len(contents) > 2 else None,
    }


def _template_fault(error: Exception, templates: Path) -> str:
    """Jinja puts the lines of templates into the traceback."""
    place, frame = f"A template in {templates}", error.__traceback__
    while frame:
        if (file := Path(frame.tb_frame.f_code.co_filename)).is_relative_to(templates):
            place = f"The template {file}, at line {frame.tb_lineno},"
        frame = frame.tb_next
    cause = f"there is no {error}" if isinstance(error, jinja2.TemplateNotFound) else error
    return f"{place} does not work: {cause}"


def _is_short(table: Table) -> bool:
    """Low enough to move whole to the next page without leaving much of this one empty."""
    lines = sum(1 + any(cell.under for cell in row) for row in table.rows)
    return lines <= _SHORT_LINES


def _range_widths(table: Table) -> list[float]:
    """For each column, the ems that its longest inline range takes, so that figures line up."""
    widths = [0.0] * max(map(len, table.rows), default=0)
    for row in [] if table.words else table.rows:
        for column, cell in enumerate(row[1:], 1):
            widths[column] = max(widths[column], _ems(cell.after))
    return widths


def _ems(text: str) -> float:
    """The width of a range, whose digits are all as wide."""
    return round(sum(_EMS.get(character, 0.5) for character in text), 2)


def _image(chart: Chart, ink: str) -> str:
    return _data_uri("image/svg+xml", in_spare_process(partial(draw_chart, chart, ink)))


def _web_font(*, bold: bool) -> str:
    name = "ReportSans-Semibold.woff2" if bold else "ReportSans-Regular.woff2"
    return _data_uri("font/woff2", (ASSETS / "fonts" / name).read_bytes())


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
