"""How the figures were made, what the words mean, and the record of this run."""

from report_gen.report.blocks import Cell, Table, Text
from report_gen.report.view import View
from report_gen.report.words.language import plain
from report_gen.settings import Settings
from report_gen.settings.options import OPTIONS

_SAID_ELSEWHERE = ("name", "language", "short")


def method(view: View) -> list[Text]:
    w, sizes = view.words, view.settings.sizes
    ranges = w.say(
        "Each range holds the true figure about 95 times in 100. Rates use Wilson's range, widened "
        "for very rare events; the AUC uses a score range with DeLong's variance. Nothing is "
        "resampled, so the same data always gives the same figures."
    )
    flags = w.say(
        "Each group is compared with the others of its column, given 10 {cases} on both sides: "
        "rates by Fisher's exact test, ranking against the other groups' own AUCs, and scores by "
        "an exact binomial test. Holm's correction holds the chance of any false alarm in the "
        "whole report to 5%. A gap must also matter: {auc} in 100 for ranking, and {rate} in 100 "
        "for the rest, or less for a rate near 0 or 100. Right answers and the share of yeses are "
        "not tested, as they follow how common {positives} are.",
        auc=w.score(100 * sizes.auc),
        rate=w.score(100 * sizes.rate),
    )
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
        Text(ranges, w.say("Ranges.")),
        Text(flags, w.say("Flags.")),
        Text(independence, w.say("Independence.")),
        Text(scope, w.say("Scope.")),
    ]


def glossary(view: View) -> list[Text]:
    w, kind = view.words, view.audit.scoring.kind
    entries = {
        w.say("{Positives}, {negatives}."): w.say(
            "The {cases} where {outcome} turned out to be {value}, and the rest.",
            outcome=view.column(view.settings.outcome or ""),
            value=plain(view.audit.data.positive),
        ),
        w.say("Yes, no, cut-off."): w.say(
            "The model's answer. It says yes where its score reaches the cut-off."
        ),
        w.say("Plausibly."): w.say("The range in which the true figure probably lies."),
        w.say("{Positives} found (recall)."): w.say("Of the {positives}, those that got a yes."),
        w.say("Wrong yes (false positive rate)."): w.say(
            "Of the {negatives}, those that got a yes."
        ),
    }
    if kind != "decision":
        entries[w.say("Pairs in order (AUC).")] = w.say(
            "Take one {positive} and one {negative} at random: how often the model ranks them the "
            "right way round. It does not depend on the cut-off."
        )
        entries[w.say("KS, Gini.")] = w.say(
            "Two more measures of ranking, 0 for chance and 1 for perfect. KS is the widest gap "
            "between the shares of {positives} and of {negatives} that any cut-off lets through. "
            "Gini is twice the AUC, less 1."
        )
    if kind == "probability":
        entries[w.say("Brier score.")] = w.say(
            "The mean squared distance between score and outcome. Lower is better."
        )
    return [Text(text, term) for term, text in entries.items()]


def record(view: View) -> Table:
    w, audit, settings = view.words, view.audit, view.settings
    days = [w.day(day) for day in (audit.data.first_day, audit.data.last_day) if day]
    facts = {
        w.say("Model"): " ".join(filter(None, (w.own.name or audit.name, settings.model_version))),
        w.say("Owner"): settings.owner,
        w.say("Data"): audit.data.source,
        w.say("Dates"): w.say("{first} to {last}", first=days[0], last=days[-1]) if days else None,
        w.say("Fingerprint (SHA-256)"): audit.data.fingerprint,
        w.say("Settings"): _flags(settings),
        w.say("Written"): f"{w.day(audit.date)}, report-gen {audit.version}",
    }
    rows = [[Cell(name), Cell(plain(fact))] for name, fact in facts.items() if fact]
    return Table([], rows, (24,), words=True)


def _flags(settings: Settings) -> str:
    """What was set, as it would be typed."""
    flags = []
    for key, option in OPTIONS.items():
        value = getattr(settings, key)
        if option.flag and value != option.default and key not in _SAID_ELSEWHERE:
            values = value if isinstance(value, tuple) else ["" if value is True else value]
            flags += [f"{option.flag} {one}" for one in values]
    return " ".join(flags)
