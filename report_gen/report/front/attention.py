"""Page one's findings: one item a group, the most harmful first, and nothing said twice."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Heading, Item, Text
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results.figures import group_key


def attention(view: View, items: Sequence[Item], most: int) -> list[Block]:
    if not items:
        return []
    w, subjects = view.words, _subjects(view, items)
    blocks: list[Block] = [Heading(w.say("What needs attention"))]
    actions: set[str] = set()
    explained = False
    for first, *more in subjects[:most]:
        sentences = [first.evidence, "" if explained else first.cause]
        if more:
            faults = w.listed([f"{item.brief}{_figure(item)}" for item in more], 3)
            sentences.append(w.say("Also: {faults}.", faults=faults))
        if until := view.waived_until(first.findings):
            sentences.append(w.say("Accepted until {day}.", day=w.day(until)))
        elif first.action not in actions:
            sentences.append(first.action)
        explained, actions = explained or bool(first.cause), actions | {first.action}
        blocks.append(Text(" ".join(filter(None, sentences)), first.title, first.link, "flagged"))
    if rest := [first for first, *_ in subjects[most:]]:
        by_fault: dict[str, list[str]] = {}
        for item in rest:
            by_fault.setdefault(item.brief, []).append(f"{item.name}{_figure(item)}")
        faults = " ".join(
            f"{capitalised(brief)}: {w.listed(names, 3)}." for brief, names in by_fault.items()
        )
        link = rest[0].link if len({item.link for item in rest}) == 1 else "checks"
        blocks.append(Text(faults, w.say("Also flagged."), link, "aside"))
    return blocks


def _figure(item: Item) -> str:
    return f" ({item.figure})" if item.figure else ""


def _subjects(view: View, items: Sequence[Item]) -> list[list[Item]]:
    single = [item.group for item in items if len(item.group) == 1]

    def order(item: Item) -> tuple[bool, bool, bool, int, float]:
        inside_flagged = len(item.group) > 1 and any(
            g.items() <= item.group.items() for g in single
        )
        clearest = min((finding.p for finding in item.findings), default=1)
        waived = bool(view.waived_until(item.findings))
        finds_none = any(
            f.code == "recall-gap" and f.gap and not f.gap.value for f in item.findings
        )
        return waived, inside_flagged, not finds_none, -round(item.cases_harmed), clearest

    by_subject: dict[object, list[Item]] = {}
    for item in sorted(items, key=order):
        by_subject.setdefault(group_key(item.group) or item.title, []).append(item)
    # Scores that are off are the cause of a group's other faults, so they lead.
    return [sorted(told, key=lambda item: not _is_off(view, item)) for told in by_subject.values()]


def _is_off(view: View, item: Item) -> bool:
    off = any(finding.code == "calibration-gap" for finding in item.findings)
    return off and not view.waived_until(item.findings)
