"""Does the model need to know the group? The model with and without each group column."""

from report_gen.report.blocks import Block, Cell, Section, Table, Text
from report_gen.report.sections.refits.yardstick import compared_cells, signed, yardstick
from report_gen.report.tables import rest_note, size_cell, table_note
from report_gen.report.view import View
from report_gen.report.words.language import capitalised
from report_gen.results import Group
from report_gen.results.questions.refits import ModelFacts, Removal

_MOST_GROUPS = 8
_MOST_IN_DETAIL = 3
_MATTERS = ("between", "helps", "hurts")


def ablation_section(view: View, facts: ModelFacts) -> Section | None:
    if not facts.removals:
        return None
    w = view.words
    intro = w.say(
        "The model was retrained without one group column at a time, and measured on the same "
        "{cases}. Other columns may still stand in for the one removed."
    )
    blocks: list[Block] = [Text(intro)]
    if measured := [removal for removal in facts.removals if removal.effect]:
        blocks.append(_table(view, measured))
    for removal in facts.removals:
        if text := _explanation(view, removal):
            blocks.append(text)
    question = w.say("Does it need to know the group?")
    quiet = not any(removal.effect in _MATTERS for removal in facts.removals)
    return Section("ablation", question, _headline(view, facts), blocks, quiet=quiet)


def _headline(view: View, facts: ModelFacts) -> str:
    w = view.words

    def named(effect: str) -> str:
        columns = [view.column(r.column) for r in facts.removals if r.effect == effect]
        return w.listed(columns, 2, either=True)

    if columns := named("between"):
        return w.say("Knowing {columns} helps between groups, hardly within them", columns=columns)
    if columns := named("helps"):
        return w.say("It {does} without {columns}", does=yardstick(view).worse, columns=columns)
    if columns := named("hurts"):
        return w.say("It {does} without {columns}", does=yardstick(view).better, columns=columns)
    if named("unclear"):
        return w.say("No group column is shown to help the model")
    if named("little"):
        return w.say("No single group column adds much to the model")
    return w.say("The model could not be measured without its group columns")


def _table(view: View, removals: list[Removal]) -> Table:
    """Groups get rows only where their column helps the model."""
    w, rows, shown, total = view.words, [], 0, 0
    matter = [removal for removal in removals if removal.effect in ("between", "helps")]
    for removal in removals:
        column = removal.column
        name = Cell(capitalised(view.column(column)), after=w.say("overall"))
        rows.append([name, *_cells(view, column, {})])
        if removal in matter[:_MOST_IN_DETAIL]:
            groups = view.shown(view.groups(column), _MOST_GROUPS)
            shown, total = shown + len(groups), total + len(view.groups(column))
            rows += [
                [
                    Cell(w.say("within {group}", group=view.name(g)), style="muted"),
                    *_cells(view, column, g),
                ]
                for g in groups
            ]
    head = ["", w.say("{Cases}"), w.say("With it"), w.say("Without it"), w.say("Change")]
    note = table_note(view, rows, f"{yardstick(view).note} {rest_note(view, shown, total)}")
    return Table(list(map(Cell, head)), rows, (30, 12, 16, 16), note=note)


def _cells(view: View, column: str, group: Group) -> list[Cell]:
    without = view.figures.row(group, "ablation", {"without": column})
    return [
        size_cell(view, group),
        *compared_cells(view, without.get(f"{yardstick(view).metric}_with"), without),
    ]


def _explanation(view: View, removal: Removal) -> Text | None:
    w, column = view.words, view.column(removal.column)
    if removal.reason == "fit-failed":
        return Text(w.say("Retraining without {column} failed.", column=column), style="aside")
    if removal.reason:
        text = w.say("There are too few {cases} to tell what {column} adds.", column=column)
        return Text(text, style="aside")
    if removal.effect in ("helps", "hurts"):
        return _with_and_without(view, removal)
    overall, inside = (
        view.figures.estimate(metric, None, "ablation", {"without": removal.column})
        for metric in ("auc_difference", "auc_within_difference")
    )
    if removal.effect != "between" or not (overall and inside):
        return None
    change, low, high = signed(view, inside)
    text = w.say(
        "Without it, {lost} fewer pairs in 100 are in order overall, yet within a group the change "
        "is {change} ({range}). The column tells the model which groups have more {positives}. "
        "Someone who chooses among the {cases} of one group gains little from that.",
        lost=w.share(-overall.value),
        change=change,
        range=w.likely(low, high),
    )
    return Text(text, w.say("What {column} adds.", column=column))


def _with_and_without(view: View, removal: Removal) -> Text | None:
    w, measure, column = view.words, yardstick(view), view.column(removal.column)
    change = view.figures.estimate(
        measure.difference, None, "ablation", {"without": removal.column}
    )
    if change is None:
        return None
    value, low, high = signed(view, change)
    said = [
        w.say(
            "Without it, the model {does} overall: a change of {change} ({range}).",
            does=measure.better if removal.effect == "hurts" else measure.worse,
            change=value,
            range=w.likely(low, high),
        )
    ]
    if removal.effect == "helps":
        return Text(said[0], w.say("What {column} adds.", column=column))
    said.append(
        w.say("What it learnt about {column} does not hold for these {cases}.", column=column)
    )
    faults = [c.group for c in view.faults if removal.column in c.group]
    if faults:
        said.append(w.say("That fits the fault found for {name}.", name=view.name(faults[0])))
    return Text(" ".join(said), w.say("{Column} misleads it.", Column=capitalised(column)))
