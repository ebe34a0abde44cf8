"""Writes laid-out pages as PDF/A-3a and PDF/UA-1 at once, with the same bytes every time."""

import datetime
import hashlib
import io
from typing import Any

from fontTools.ttLib import TTFont

from report_gen.report.writers.printer import attachment

VARIANT = "pdf/a-3a"
# PDF/A admits PDF/UA's mark only with a schema that describes it.
_ALSO_UA = """
<rdf:Description xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" rdf:about=""
    xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/"
    xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
    xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
    xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
  <pdfuaid:part>1</pdfuaid:part>
  <pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
    <pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
    <pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
    <pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
    <pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
      <pdfaProperty:name>part</pdfaProperty:name>
      <pdfaProperty:valueType>Integer</pdfaProperty:valueType>
      <pdfaProperty:category>internal</pdfaProperty:category>
      <pdfaProperty:description>The part of ISO 14289 that is met</pdfaProperty:description>
    </rdf:li></rdf:Seq></pdfaSchema:property>
  </rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
</rdf:RDF>"""


def write(printed: Any, figures: tuple[bytes, datetime.date] | None) -> bytes:
    """The printed pages as a PDF/A file.

    `figures` are an audit's JSON and its date, to be attached.
    """
    attachments = []
    if figures:
        content, date = figures
        day = datetime.datetime.combine(date, datetime.time())
        details = {"name": "audit.json", "relationship": "Source", "created": day, "modified": day}
        attachments.append(attachment(content, **details))
    options = {"pdf_variant": VARIANT, "pdf_identifier": False, "attachments": attachments}
    return _with_identifier(printed.write_pdf(finisher=_finish, **options))


def _with_identifier(pdf: bytes) -> bytes:
    """Adds the identifier that PDF/A requires, for which pydyf would pack every object twice.

    It goes into the cross-reference stream, which is the last object, so that no offset moves.
    """
    start = int(pdf.rsplit(b"startxref", 1)[1].split()[0])
    name = hashlib.sha256(pdf).hexdigest()[:32]
    return pdf[:start] + pdf[start:].replace(b"<<", f"<</ID [<{name}> <{name}>]".encode(), 1)


def _finish(_: Any, pdf: Any) -> None:
    def streams(reference: bytes) -> list[bytes]:
        parts: list[bytes] = pdf.objects[int(reference.split()[0])].stream
        return parts

    metadata = streams(pdf.catalog["Metadata"])
    metadata[0] = metadata[0].replace(b"</rdf:RDF>", _ALSO_UA.encode())
    for entry in pdf.objects:
        if isinstance(entry, dict) and (font := entry.get("FontFile2") or entry.get("FontFile3")):
            streams(font)[0] = _undated(streams(font)[0])
        elif "Interpolate" in getattr(entry, "extra", ()):
            del entry.extra["Interpolate"]  # PDF/A forbids it


def _undated(font: bytes) -> bytes:
    """Where fontTools has to cut a font down, it stamps the time into it."""
    tables, saved = TTFont(io.BytesIO(font), recalcTimestamp=False), io.BytesIO()
    tables["head"].modified = tables["head"].created
    tables.save(saved)
    return saved.getvalue()
