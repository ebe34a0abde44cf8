"""How the figures were made, what the words mean, and the record of this run."""

from report_gen.report.blocks import Cell, Table, Text
from report_gen.report.view import View
from report_gen.report.words.language import plain
from report_gen.settings import Settings
from report_gen.settings.options import OPTIONS

_SAID_ELSEWHERE = ("name", "language", "short")


def method(view: View) -> list[Text]:
    w = view.words
    if view.audit.clusters is None:
        independence = w.say(
            "Every row counts as separate evidence. If several come from the same source, such as "
            "one customer, the ranges are too narrow; name that column with --cluster."
        )
    else:
        independence = w.say(
            "The {cases} come from {n} values of {column}. Those that share one are not separate "
            "evidence, and every range and test allows for that.",
            column=view.column(view.settings.cluster or ""),
            n=w.number(view.audit.clusters),
        )
    scope = w.say(
        "The report measures differences on these {cases}. It does not judge whether a difference "
        "is justified or lawful, nor whether the outcomes were recorded correctly."
    )
    return [
        Text(independence, w.say("Independence.")),
        *_weights(view),
        *_bands(view),
        Text(scope, w.say("Scope.")),
    ]


def _weights(view: View) -> list[Text]:
    w, column = view.words, view.settings.weight
    if not column:
        return []
    text = w.say(
        "Every figure is weighted by {column}. Weights add no evidence: ranges and tests allow "
        "for them, and a group is “few” by its rows.",
        column=view.column(column),
    )
    return [Text(text, w.say("Weights."))]


def _bands(view: View) -> list[Text]:
    w = view.words
    names = [view.spoken(each.column) for each in view.audit.data.groups if each.edges is not None]
    text = w.say(
        "The numbers in {columns} are cut into bands. A result for a band says nothing of any one "
        "value in it; --no-bands audits each value.",
        columns=w.listed(names),
    )
    return [Text(text, w.say("Bands."))] if names else []


def record(view: View) -> Table:
    w, audit, settings = view.words, view.audit, view.settings
    days = [w.day(day) for day in (audit.data.first_day, audit.data.last_day) if day]
    rows = w.say("All {n} rows were audited.", n=w.number(audit.data.rows_read))
    facts = {
        w.say("Model"): " ".join(filter(None, (w.own.name or audit.name, settings.model_version))),
        w.say("Owner"): settings.owner,
        w.say("Data"): audit.data.source,
        w.say("Rows"): rows if audit.data.rows_read == audit.data.rows_audited else None,
        w.say("Dates"): w.say("{first} to {last}", first=days[0], last=days[-1]) if days else None,
        w.say("Fingerprint (SHA-256)"): audit.data.fingerprint,
        w.say("Settings"): _flags(settings),
        w.say("Written"): f"{w.day(audit.date)}, report-gen {audit.version}",
    }
    cells = [[Cell(name), Cell(plain(fact))] for name, fact in facts.items() if fact]
    return Table([], cells, (24,), words=True)


def _flags(settings: Settings) -> str:
    """What was set, as it would be typed."""
    flags = []
    for key, option in OPTIONS.items():
        value = getattr(settings, key)
        if option.flag and value != option.default and key not in _SAID_ELSEWHERE:
            values = value if isinstance(value, tuple) else ["" if value is True else value]
            flags += [f"{option.flag} {one}" for one in values]
    return " ".join(flags)
