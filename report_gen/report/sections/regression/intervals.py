"""When does the model not know? How wide its intervals are, and whether they hold."""

from dataclasses import replace
from statistics import mean

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.report.blocks import Block, Cell, Part, Table, Text
from report_gen.report.sections.abstention.phrases import (
    abstention_line,
    abstention_section,
    conformal_split,
    too_few_line,
)
from report_gen.report.sections.regression.amounts import amount, is_relative
from report_gen.report.skill import is_useless
from report_gen.report.tables import count_cell, figure_cell, head_cell, rest_note, table_note
from report_gen.report.view import MOST_APPENDIX_ROWS, View
from report_gen.results import At, Estimate, Group
from report_gen.results.tasks.regression import Intervals, Widths

_AT: At = {"bar": "single"}
_METRICS = "coverage", "below_rate", "above_rate", "mean_width"
_FEWEST_CHECKED = 30
_ALIKE, _WIDENS = 1.25, 1.5
"""Half-widths that differ by less than this factor are told as one."""


def intervals_part(view: View) -> Part:
    w, facts = view.words, view.audit.intervals
    if facts is None or is_useless(view):
        return Part()
    held = _figure(view, "coverage", {})
    if held is None or held.n < _FEWEST_CHECKED:
        return Part(lines=[too_few_line(view)])
    gaps = [finding for finding in view.flagged if finding.code == COVERAGE_GAP]
    said = [*_widths(view, facts), _held(view, held), *_lopsided(view)]
    blocks: list[Block] = [Text(" ".join(said)), _table(view)]
    if not gaps:
        heading = w.say("The intervals hold {n} in 100 actual amounts", n=view.figure(held))
    elif all(groups := [gap.group for gap in gaps]):
        heading = w.say("The intervals hold less well for {names}", names=view.names(groups))
    else:
        heading = w.say("The intervals do not keep their promise")
    # Any gap has been told with its cause, so only the table is left.
    section = replace(abstention_section(view, heading, blocks, gaps), quiet=True)
    line = abstention_line(view, _line(view, facts, held))
    return Part([section], lines=[line], method=[_method(view, facts)])


def _figure(view: View, metric: str, group: Group) -> Estimate | None:
    return view.figures.estimate(metric, group, "abstention", _AT)


def _room(view: View, half_width: float) -> str:
    return "±" + view.money(view.value("mae", float(f"{half_width:.2g}")))


def _ends(widths: Widths) -> tuple[float, float] | None:
    """The half-widths at the lowest and the highest estimates, where they clearly differ."""
    low, high = widths.half_widths[0], widths.half_widths[-1]
    return (low, high) if max(low, high) >= _WIDENS * min(low, high) else None


def _usual(widths: Widths) -> float:
    return mean(widths.half_widths)


def _line(view: View, facts: Intervals, held: Estimate) -> str:
    w, n = view.words, view.figure(held)
    if facts.own or facts.widths is None:
        return w.say("Its own intervals hold {n} in 100 actual amounts.", n=n)
    if 2 * facts.widths.from_zero > len(facts.widths.knots):
        return w.say("Many amounts are 0. Intervals that start there hold {n} in 100.", n=n)
    ends, room = _ends(facts.widths), _in_proportion(view, facts.widths)
    if ends and not room:
        low, high = (_room(view, end) for end in ends)
        return w.say(
            "Allow {low} on low estimates, {high} on high: enough for {n} in 100.",
            n=n,
            low=low,
            high=high,
        )
    room = room if ends else _room(view, _usual(facts.widths))
    return w.say(
        "Allow about {room} on an estimate: enough for {n} in 100 {cases}.", n=n, room=room
    )


def _in_proportion(view: View, widths: Widths) -> str:
    """The half-width as a percentage of the estimate, where that is alike in the lower and the
    upper half of the estimates."""
    if not is_relative(view) or widths.knots[0] <= 0 or len(widths.knots) < 2:
        return ""
    shares = [half / knot for half, knot in zip(widths.half_widths, widths.knots, strict=True)]
    lower, upper = mean(shares[: len(shares) // 2]), mean(shares[len(shares) // 2 :])
    is_alike = max(lower, upper) < min(_ALIKE * min(lower, upper), 1)
    return "±" + view.value("wape", mean(shares)) if is_alike else ""


def _widths(view: View, facts: Intervals) -> list[str]:
    w, widths = view.words, facts.widths
    if facts.own or widths is None:
        lower, upper = (
            view.column(name or "") for name in (view.settings.lower, view.settings.upper)
        )
        return [
            w.say(
                "Each estimate comes with an interval, from {lower} to {upper}.",
                lower=lower,
                upper=upper,
            )
        ]
    if widths.from_zero:
        place = widths.from_zero - 1
        estimate = widths.knots[place]
        zeros = w.say(
            "Many amounts are 0, so an estimate of {estimate} allows anything from 0 to {high}.",
            estimate=amount(view, estimate),
            high=amount(view, estimate + widths.half_widths[place]),
        )
        if widths.from_zero == len(widths.knots):
            return [zeros]
        room, last = _room(view, widths.half_widths[-1]), amount(view, widths.knots[-1])
        return [zeros, w.say("Allow {room} around one of {last}.", room=room, last=last)]
    if ends := _ends(widths):
        text = w.say(
            "Allow {low} around an estimate of {first}, and {high} around one of {last}.",
            low=_room(view, ends[0]),
            high=_room(view, ends[1]),
            first=amount(view, widths.knots[0]),
            last=amount(view, widths.knots[-1]),
        )
    else:
        text = w.say("Allow about {room} around an estimate.", room=_room(view, _usual(widths)))
    return [text]


def _held(view: View, held: Estimate) -> str:
    return view.words.say(
        "Such intervals held the actual amount {n} times in 100 ({range}), against a promise of "
        "{promise}.",
        n=view.figure(held),
        range=view.plausibly(held),
        promise=view.words.share(view.settings.coverage),
    )


def _lopsided(view: View) -> list[str]:
    w, (below, above) = view.words, (_figure(view, m, {}) for m in ("below_rate", "above_rate"))
    if not (below and above):
        return []
    if (above.low or 0) > (below.high or 0):
        return [w.say("When one misses, the actual amount is more often above it.")]
    if (below.low or 0) > (above.high or 0):
        return [w.say("When one misses, the actual amount is more often below it.")]
    return []


def _table(view: View) -> Table:
    w, every = view.words, view.single_groups
    shown = view.shown(view.informative_groups, MOST_APPENDIX_ROWS)
    rows = []
    for group in (*shown, {}):
        figures, is_flagged = (
            view.figures.row(group, "abstention", _AT),
            view.is_flagged(COVERAGE_GAP, group),
        )
        if isinstance(cases := figures.get("cases"), Estimate):
            cells = [
                figure_cell(view, figures[m], flagged=is_flagged and m == "coverage", inline=True)
                for m in _METRICS[:-1]
            ]
            width = _figure(view, "mean_width", group)
            cells.append(Cell(view.figure(width) if width else "–"))
            rows.append([Cell(view.full_name(group)), count_cell(view, cases.n), *cells])
    head = [Cell(""), Cell(w.say("Checked")), Cell(w.say("Inside"), w.say("coverage"))]
    head += [head_cell(view, metric) for metric in _METRICS[1:]]
    note = f"{w.say('Shares are out of 100, with their likely range.')} "
    note += rest_note(view, len(shown), len(every))
    return Table(head, rows, (28, 12), note=table_note(view, rows, note))


def _method(view: View, facts: Intervals) -> Text:
    w = view.words
    if facts.own:
        text = w.say(
            "The {checked} {cases} that have both ends are held against the promise of --coverage, "
            "by a binomial test.",
            checked=w.number(facts.checked_cases),
        )
        return Text(text, w.say("Intervals."))
    text = w.say(
        "Split conformal prediction, on each error over the usual error at its estimate. The "
        "promise is --coverage. report-gen decide gives the intervals of new {cases}."
    )
    return Text(f"{text} {conformal_split(view, facts)}", w.say("Intervals."))
