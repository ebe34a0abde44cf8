"""The appendix's table: the cut-offs that would reach the target recall, and their price."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Section, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.options import (
    AUDITED,
    CutOffOption,
    cutoff,
    price,
    with_cutoff,
)
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.cutoffs import FEWEST_TO_SET, CutOffs

_MOST_GROUPS, _MOST_COLUMNS = 12, 2


def target_section(view: View, facts: CutOffs, gaps: Sequence[Finding]) -> list[Section]:
    """By the columns with gaps, or else by the first; never by a protected one."""
    w, shared = view.words, CutOffOption("observed")
    if not cutoff(view, shared):
        return []
    possible = [
        column
        for column in dict.fromkeys((*(c for gap in gaps for c in gap.group), *view.columns))
        if column not in view.audit.protected
        and len(with_cutoff(view, CutOffOption("observed", column))) > 1
    ]
    flagged = [column for column in possible if any(column in gap.group for gap in gaps)]
    columns = flagged[: _MOST_COLUMNS if view.settings.target_recall else 1] or possible[:1]
    text = [options.against_today(view, shared)]
    if view.settings.target_recall is None:
        text.append(w.say("Nobody set this aim, so it is only an illustration."))
    ways, tables = [AUDITED, shared], []
    for column in columns[:1]:
        each, moved, assured = (
            CutOffOption(r, column) for r in ("observed", "as_many_yeses", "assured")
        )
        text.append(_against_shared(view, each, moved))
        ways += [each, moved, *[assured] * (with_cutoff(view, assured) == with_cutoff(view, each))]
        ways += [CutOffOption("observed", other) for other in columns[1:]]
        # A part of a long column illustrates nothing, unless its cut-offs were asked for.
        if view.settings.target_recall or len(view.groups(column)) <= _MOST_GROUPS:
            tables = _by_group(view, facts, columns, gaps)
    heading = w.say(
        "To find {n} of every 100 {positives}, one cut-off for everyone would be {cutoff}",
        n=options.target(view),
        cutoff=cutoff(view, shared),
    )
    blocks: list[Block] = [Text(" ".join(text)), options.totals_table(view, ways), *tables]
    return [Section("target", w.say("Which cut-offs would reach a target?"), heading, blocks)]


def _against_shared(view: View, each: CutOffOption, shared: CutOffOption) -> str:
    w, own, moved = view.words, price(view, each), price(view, shared)
    if round(sum(own)) != round(sum(moved)):
        return w.say("No shared cut-off gives just as many {yeses} as one per group does.")
    return w.say(
        "One per {column} gives {n} {yeses} and finds {own}; moving the shared cut-off until it "
        "gives as many finds {moved}.",
        column=view.column(each.column),
        n=w.number(sum(own)),
        own=w.number(own.found),
        moved=w.number(moved.found),
    )


def _by_group(
    view: View, facts: CutOffs, columns: Sequence[str], gaps: Sequence[Finding]
) -> list[Block]:
    w, every = view.words, view.groups(columns[0])
    first = view.shown(every, _MOST_GROUPS)
    flagged = [gap.group for gap in gaps]
    others = [group for column in columns[1:] for group in view.groups(column) if group in flagged]
    note = w.say(
        "Arrows lead to the group's own cut-off; “shared” is the moved cut-off for everyone. An "
        "own cut-off is fitted to these {cases}, and may well fall short on new ones."
    )
    if facts.positives_to_assure:
        note += " " + w.say(
            "One with a safety margin reaches the aim 95 times in 100, and needs at least {n} "
            "{positives}.",
            n=w.number(max(facts.positives_to_assure, FEWEST_TO_SET)),
        )
    if len(first) < len(every):
        note += " " + w.say("Only the flagged and the largest groups are shown.")
    groups = [*first, *view.shown(others, _MOST_GROUPS // 3)]
    return [options.groups_table(view, CutOffOption("observed"), groups, note)]
