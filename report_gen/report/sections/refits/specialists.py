"""Would a model for each group do better than the shared one?"""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Cell, Section, Table, Text
from report_gen.report.sections.refits.yardstick import compared_cells, yardstick
from report_gen.report.tables import rest_note, size_cell, table_note
from report_gen.report.view import View
from report_gen.results.questions.refits import ModelFacts, Specialist


def specialists_section(view: View, facts: ModelFacts) -> Section | None:
    if not facts.specialists:
        return None
    w = view.words
    intro = w.say(
        "A group’s own model can learn what is particular to it, but has fewer {cases} to learn "
        "from: the shared model had {n}. Both were measured on the same audited {cases}.",
        n=w.number(facts.training_cases or 0),
    )
    blocks: list[Block] = []
    if tried := [specialist for specialist in facts.specialists if specialist.verdict]:
        blocks += [Text(intro), _table(view, tried)]
    blocks += _skipped(view, facts)
    question = w.say("Would a model per group do better?")
    quiet = not any(specialist.verdict == "own" for specialist in tried)
    return Section("specialists", question, specialists_headline(view, tried), blocks, quiet=quiet)


def specialists_headline(view: View, tried: Sequence[Specialist]) -> str:
    w, verdicts = view.words, {specialist.verdict for specialist in tried}
    if winners := [view.name(s.group) for s in tried if s.verdict == "own"]:
        return w.say(
            "A separate model {does} for {names}",
            does=yardstick(view).better,
            names=w.listed(winners, 2),
        )
    if "unclear" in verdicts:
        return w.say("No group is shown to gain from a model of its own")
    if verdicts:
        return w.say("No group that was tried gains much from a model of its own")
    return w.say("No group could be given a model of its own")


def _table(view: View, tried: list[Specialist]) -> Table:
    w = view.words
    verdicts = {
        "own": Cell(w.say("own is better"), style="strong"),
        "shared": Cell(w.say("shared is better")),
        "no-gain": Cell(w.say("little or no gain")),
        "unclear": Cell(w.say("cannot tell"), style="muted"),
    }
    settled = [s.group for verdict in ("own", "shared") for s in tried if s.verdict == verdict]
    shown = view.shown([specialist.group for specialist in tried], first=settled)
    rows = []
    for specialist in (s for s in tried if s.group in shown):
        group = specialist.group
        shared, own = (
            view.figures.row(group, "specialists", {"model": name}) for name in ("shared", "own")
        )
        rows.append(
            [
                Cell(view.name(group)),
                Cell(w.number(specialist.training_cases)),
                size_cell(view, group),
                *compared_cells(view, shared[yardstick(view).metric], own),
                verdicts[specialist.verdict or "unclear"],
            ]
        )
    head = ["", w.say("Learnt from"), w.say("Audited"), w.say("Shared model"), w.say("Own model")]
    head += [w.say("Change"), w.say("Verdict")]
    note = table_note(
        view, rows, f"{yardstick(view).note} {rest_note(view, len(shown), len(tried))}"
    )
    return Table(list(map(Cell, head)), rows, (18, 9, 10, 13, 13, 21), note=note)


def _skipped(view: View, facts: ModelFacts) -> list[Block]:
    w = view.words
    leads = {
        "too-small": w.say("Too small for a model of their own:"),
        "one-class": w.say("Skipped, as training or audit has only one outcome:"),
        "too-few-of-a-class": w.say("Skipped, with too few of one outcome:"),
        "too-many-groups": w.say("Skipped, as only the largest groups of a column are tried:"),
        "fit-failed": w.say("Their own model failed:"),
    }
    names = {
        lead: [view.name(s.group) for s in facts.specialists if s.reason == reason]
        for reason, lead in leads.items()
    }
    return [Text(f"{w.listed(some, 8)}.", lead) for lead, some in names.items() if some]
