"""The rows behind the audit: what could make them misleading, and the account of every one."""

from collections import Counter

from report_gen.report.blocks import Block, Cell, Part, Table, Text
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.language import plain

MANY_LEFT_OUT = 0.05
_MOST_MERGES = 100


def sample_part(view: View) -> Part:
    w, data, warnings = view.words, view.audit.data, []
    if view.count() < FEW_CASES:
        text = w.say(
            "With {n}, a single {case} moves the figures. Read the ranges.", n=view.count()
        )
        warnings.append(Text(text, w.say("Fewer than {n} {cases}.", n=FEW_CASES), style="warning"))
    elif view.audit.clusters is not None and view.audit.clusters < 20:
        text = w.say(
            "The {cases} come from only {n} values of {column}, so even the ranges are rough.",
            n=view.audit.clusters,
            column=view.column(view.settings.cluster or ""),
        )
        warnings.append(Text(text, w.say("Little independent evidence."), style="warning"))
    if data.missing_days:
        first, last = map(w.day, data.missing_days)
        text = w.say("There are no {cases} from {first} to {last}.", first=first, last=last)
        warnings.append(Text(text, w.say("The month looks incomplete."), style="warning"))
    if text := _left_out(view):
        warnings.append(Text(text, w.say("Rows were left out."), "data", "warning"))
    return Part(warnings=warnings)


def _left_out(view: View) -> str:
    w = view.words
    lost: Counter[tuple[tuple[str, str], ...]] = Counter()
    for entry in view.audit.data.left_out:
        lost[tuple(entry.group.items())] += entry.cases
    total = lost.pop((), 0)
    share, sentences = total / (total + view.count()), []
    if share >= MANY_LEFT_OUT:
        sentences.append(w.say("{n} in 100 could not be audited.", n=w.share(share)))
    for key, cases in (+lost).most_common():
        own = cases / (cases + view.count("cases", dict(key)))
        elsewhere = (total - cases) / max(total + view.count() - cases / (own or 1), 1)
        if cases >= 10 and own >= MANY_LEFT_OUT and own > max(3 * elsewhere, share):
            sentences.append(
                w.say(
                    "{name} loses {own} in 100, against {others} elsewhere.",
                    name=view.full_name(dict(key)),
                    own=w.share(own),
                    others=w.share(elsewhere),
                )
            )
            break
    if not sentences:
        return ""
    return " ".join([*sentences, w.say("If they differ from the rest, the figures are off.")])


def row_account(view: View) -> list[Block]:
    w, data = view.words, view.audit.data
    lines = [
        (w.say("Rows read"), data.rows_read),
        (w.say("Repeats, counted once"), data.rows_repeated),
        (w.say("Outside the month"), data.rows_outside_period),
        *((left_out_name(view, e.reason), e.rows) for e in data.left_out if not e.group),
        (w.say("Used to train the baseline"), data.rows_trained_on),
        (w.say("Rows audited"), data.rows_audited),
    ]
    rows = [[Cell(name), Cell(w.number(count))] for name, count in lines if count]
    blocks: list[Block] = [Table([], rows, (80,))]
    if data.rows_read == data.rows_audited:
        blocks = [Text(w.say("All {n} rows were audited.", n=w.number(data.rows_read)))]
    per_group: Counter[str] = Counter()
    for entry in data.left_out:
        per_group[view.full_name(entry.group)] += entry.rows if entry.group else 0
    if names := [f"{name}: {w.number(rows)}" for name, rows in (+per_group).most_common()]:
        blocks.append(Text(f"{w.listed(names, 10)}.", w.say("Left out, by group.")))
    return blocks + _merges(view)


def _merges(view: View) -> list[Block]:
    w, merges = view.words, view.audit.data.merges
    if not merges:
        return []
    rows = [
        [
            Cell(view.full_name({merge.column: merge.label})),
            Cell(w.listed([f"“{_visible(spelling)}”" for spelling in merge.spellings], 8)),
        ]
        for merge in merges[:_MOST_MERGES]
    ]
    note = w.say("All {n} merges are in audit.json.", n=w.number(len(merges)))
    head = [Cell(w.say("One group")), Cell(w.say("Its spellings"))]
    return [Table(head, rows, (34,), words=True, note=note * (len(merges) > _MOST_MERGES))]


def _visible(spelling: str) -> str:
    """Stray spaces are often the whole difference, and a page would collapse them."""
    return "\u00a0".join(map(plain, spelling[:60].split(" ")))


def left_out_name(view: View, reason: str) -> str:
    w = view.words
    return {
        "blank-outcome": w.say("Left out: no outcome"),
        "unknown-outcome": w.say("Left out: outcome not known yet"),
        "blank-score": w.say("Left out: no score"),
        "blank-prediction": w.say("Left out: no decision"),
        "blank-date": w.say("Left out: no date"),
        "too-recent": w.say("Left out: too recent for the outcome to be known"),
        "zero-weight": w.say("Left out: a weight of zero"),
        "zero-count": w.say("Left out: a count of zero"),
    }[reason]
