"""The report as a page, which is also what the PDF is printed from."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from report_gen.errors import SettingsError
from report_gen.report.charts.canvas import Chart
from report_gen.report.document import Document
from report_gen.report.words import plain
from report_gen.resources import ASSETS, TEMPLATES


def to_html(document: Document, templates: Path | None = None) -> str:
    return fill("report.html", document, templates, medium="screen")


def to_notebook(document: Document) -> str:
    return fill("notebook.html", document, None, medium="screen")


def fill(name: str, document: Document, templates: Path | None, **values: Any) -> str:
    if templates and not templates.is_dir():
        raise SettingsError(f"The folder of templates, {templates}, does not exist.")
    folders = [folder for folder in (templates, TEMPLATES, ASSETS) if folder]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [
                jinja2.FileSystemLoader(folders),
                jinja2.PrefixLoader({"default": jinja2.FileSystemLoader(folders[-2:])}),
            ]
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    view, w = document.view, document.view.words
    environment.filters |= {
        "image": lambda chart: _image(chart, view.settings.accent),
        "kind": lambda block: type(block).__name__.lower(),
    }
    environment.globals |= values | {
        "document": document,
        "audit": view.audit,
        "language": str(w.locale).replace("_", "-"),
        "keys": {section.key for section in document.sections},
        "organisation": plain(view.settings.organisation or ""),
        "words": {
            "audit": w.say("Model audit"),
            "page": w.say("Page"),
            "details": w.say("Details"),
            "contents": w.say("Contents"),
            "logo": w.say("Logo"),
        },
    }
    try:
        return environment.get_template(name).render()
    except jinja2.TemplateError as error:
        if templates is None:
            raise
        raise SettingsError(f"A template in {templates} does not work: {error}") from None


def _image(chart: Chart, accent: str) -> str:
    from report_gen.report.charts.svg import to_svg

    return "data:image/svg+xml;base64," + base64.b64encode(to_svg(chart, accent)).decode()
