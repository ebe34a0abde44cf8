from report_gen.inputs.sources import Source
from report_gen.inputs.text import listed
from report_gen.settings import Settings


def hint(source: Source, settings: Settings, option: str, name: str | None = None) -> str:
    return f"Its columns are {listed(source.header, 40)}."
