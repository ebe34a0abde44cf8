"""What marks the cases that the model gets wrong."""

from report_gen.report.blocks import Cell, Section, Table
from report_gen.report.view import View
from report_gen.results.questions.remedies import Mark

KEY = "mistakes"


def marks_section(view: View) -> list[Section]:
    w, marks = view.words, view.audit.mistakes
    if marks is None:
        return []
    question = w.say("What do its mistakes have in common?")
    how = w.say(
        "Each trait was picked on two fifths of the {cases}, and measured on the rest. It shows "
        "where to look for a better input, and is no fault in itself."
    )
    if not marks:
        return [Section(KEY, question, w.say("No common trait was found"), [], quiet=True)]
    first = max(marks, key=lambda mark: mark.share - mark.share_of_right)
    heading = w.say(
        "{mistakes} are more common with {condition}",
        mistakes=_sides(view, first)[0],
        condition=view.condition_name(first.condition),
    )
    head = [
        Cell(w.say("Trait")),
        Cell(w.say("Among mistakes"), w.say("in 100")),
        Cell(w.say("Among the rest"), w.say("in 100")),
        Cell(w.say("Difference"), w.say("in 100")),
    ]
    table = Table(head, [_row(view, mark) for mark in marks], (34, 22, 26), note=how)
    return [Section(KEY, question, heading, [table], quiet=True)]


def _sides(view: View, mark: Mark) -> tuple[str, str]:
    """The mistakes, and the right answers that they are set against."""
    w = view.words
    return {
        "false_negatives": (w.say("Misses"), w.say("{Positives} found")),
        "wrong_answers": (w.say("Wrong answers"), w.say("Right answers")),
        "false_positives": (w.say("{False_alarms}"), w.say("Other {negatives}")),
    }.get(mark.mistake) or (w.say("Its worst errors"), w.say("The other {cases}"))


def _row(view: View, mark: Mark) -> list[Cell]:
    w, (wrong, right) = view.words, _sides(view, mark)
    low, high = (w.share(end, signed=True) for end in (mark.low, mark.high))
    difference = w.share(mark.share - mark.share_of_right, signed=True)
    return [
        Cell(view.condition_name(mark.condition)),
        Cell(w.share(mark.share), wrong),
        Cell(w.share(mark.share_of_right), right),
        Cell(difference, w.say("{low} to {high}", low=low, high=high), style="strong"),
    ]
