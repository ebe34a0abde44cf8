"""The trade-off in two pictures: what each group's own cut-off moves, and what yeses earn."""

from collections.abc import Sequence

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, Plot, Point, round_ticks
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.options import (
    AUDITED,
    BEST,
    CutOffOption,
    earned,
    money,
    price,
)
from report_gen.report.tables import share_ticks, to_dot
from report_gen.report.view import View
from report_gen.results import Estimate, Group

_HEIGHT = 150


def trade_off_chart(view: View, own: CutOffOption, groups: Sequence[Group]) -> Chart:
    """The chart of the groups' own cut-offs.

    A group with no cut-off of its own has neither a dot nor a ring.
    """
    w, panels = view.words, []
    for metric, title, hint in (
        ("recall", w.say("{Positives} found"), w.say("out of 100 {positives}")),
        ("false_positive_rate", w.say("{False_alarms}"), w.say("out of 100 {negatives}")),
    ):
        now, then = (
            [options.figures(view, o, g).get(metric) for g in groups] for o in (AUDITED, own)
        )
        dots = [to_dot(figure) if isinstance(figure, Estimate) else None for figure in then]
        rings = [f.value if f and dot else None for f, dot in zip(now, dots, strict=True)]
        aim = view.settings.target_recall if metric == "recall" else None
        ticks = share_ticks(view, "recall", dots)
        panels.append(Panel(dots, ticks, aim, title, hint, rings=rings, joined=True))
    alt = w.say(
        "{Positives} found and {false_alarms} in each group, today and with its own cut-off."
    )
    caption = w.say("A ring is today; a dot is with the group's own cut-off, and its likely range.")
    return dot_chart([view.row_label(group) for group in groups], panels, alt, caption)


def gains_chart(view: View, curve: Sequence[tuple[float, float]], today: Point) -> Chart:
    """The cumulative gains chart.

    Each point is a share of the cases picked, and the share of the positives among them.
    """
    w = view.words
    alt = w.say(
        "Picking {picked} in 100 {cases} finds {found} in 100 {positives}.",
        picked=w.share(today[0]),
        found=w.share(today[1]),
    )
    chart = Chart(_HEIGHT + 20, alt, w.say("The dot is today's budget. The dashed line is chance."))
    plot = Plot(chart, 48, 24, FULL_WIDTH - 72, _HEIGHT - 30, (0, 1), (0, 1))
    plot.y_ticks({y / 4: w.number(25 * y) for y in range(5)})
    plot.x_ticks({x / 5: w.number(20 * x) for x in range(6)}, 48)
    chart.label((0, 6), w.say("{Positives} found"), "small", room=240, after=w.say("in 100"))
    chart.label(
        (FULL_WIDTH - 8, _HEIGHT + 14), w.say("{Yeses} in 100 {cases}"), "small", "right", 300
    )
    plot.mark("dashes", "muted", (0, 0), (1, 1))
    plot.mark("line", "accent", *sorted({(0.0, 0.0), *curve, today}))
    plot.mark("dot", "accent", today)
    x, y = plot.at(*today)
    chart.label((x - 4, y - 9), w.say("today"), "small", "right", 40)
    return chart


def earnings_chart(view: View, curve: Sequence[tuple[float, float]]) -> Chart:
    w = view.words
    audited, best = ((sum(p), earned(view, p)) for p in (price(view, AUDITED), price(view, BEST)))
    # With a rare outcome, the loss from saying yes to everyone would flatten all that matters.
    furthest = 2 * max(audited[0], best[0], view.count("true_positives"), 1)
    points = [point for i, point in enumerate(curve) if i == 0 or curve[i - 1][0] < furthest]
    xs = round_ticks(0, max(points[-1][0], audited[0]), 6)
    nets = [net for _, net in (*points, audited)]
    ys = round_ticks(min(nets), max(*nets, 1), 4)
    alt = w.say(
        "What one shared cut-off earns: {best} at the most, and {audited} today.",
        best=money(view, best[1]),
        audited=money(view, audited[1]),
    )
    caption = w.say("The line is one shared cut-off. The ring is today; the dot earns most.")
    chart = Chart(_HEIGHT, alt, caption)
    plot = Plot(chart, 48, 24, FULL_WIDTH - 72, _HEIGHT - 50, (0, xs[-1]), (ys[0], ys[-1]))
    plot.y_ticks({y: money(view, y, with_currency=False) for y in ys})
    plot.x_ticks({x: w.number(x) for x in xs if x % 1 == 0}, 48)
    chart.label((0, 6), w.say("Earns"), "small", after=view.settings.currency or "")
    chart.label((FULL_WIDTH - 8, _HEIGHT - 6), w.say("{Yeses} in all"), "small", "right", 300)
    plot.mark("line", "accent", *points)
    plot.mark("ring", "muted", audited)
    plot.mark("dot", "accent", best)
    most = w.say("most, at {cutoff}", cutoff=at) if (at := options.cutoff(view, BEST)) else ""
    for point, name, below in ((audited, w.say("today"), 10), (best, most, -10)):
        x, y = plot.at(*point)
        chart.label((x, y + below), name, "small", "centre", 80)
    return chart
