"""The trade-off in two pictures: what each group's own cut-off moves, and what yeses earn."""

from collections.abc import Sequence

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, Plot, round_ticks
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.options import AUDITED, BEST, Option, earned, money, price
from report_gen.report.tables import share_ticks, to_dot
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate, Group

_HEIGHT = 150
_OWN = Option("observed")


def trade_off_chart(view: View, groups: Sequence[Group]) -> Chart:
    w, names = view.words, [view.row_label(group) for group in groups]
    alt = w.say(
        "{Positives} found and wrong yeses for each group, as audited and with its own cut-off."
    )
    caption = w.say(
        "A ring is as audited; a dot is with the group's own cut-off, and its plausible range. The "
        "dashed line is the aim, {n} in 100.",
        n=options.target(view),
    )
    return dot_chart(names, _panels(view, groups), alt, caption)


def _panels(view: View, groups: Sequence[Group]) -> list[Panel]:
    """A group with no cut-off of its own has neither a dot nor a ring."""
    w, panels = view.words, []
    for metric, hint, reference in (
        ("recall", w.say("out of 100 {positives}"), view.settings.recall_aim),
        ("false_positive_rate", w.say("out of 100 {negatives}"), None),
    ):
        now, own = ([options.figures(view, o, g)[metric] for g in groups] for o in (AUDITED, _OWN))
        dots = [to_dot(figure) if isinstance(figure, Estimate) else None for figure in own]
        rings = [figure.value if dot else None for figure, dot in zip(now, dots, strict=True)]
        ticks, title = share_ticks(view, "recall", dots), metric_name(w, metric).plain
        panels.append(Panel(dots, ticks, reference, title, hint, rings=rings, joined=True))
    return panels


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
        "What one shared cut-off earns: {best} at the most, and {audited} as audited.",
        best=money(view, best[1]),
        audited=money(view, audited[1]),
    )
    caption = w.say("The line is one shared cut-off. The ring is as audited; the dot earns most.")
    chart = Chart(_HEIGHT, alt, caption)
    plot = Plot(chart, 48, 24, FULL_WIDTH - 72, _HEIGHT - 50, (0, xs[-1]), (ys[0], ys[-1]))
    plot.y_ticks({y: money(view, y, with_currency=False) for y in ys})
    plot.x_ticks({x: w.number(x) for x in xs if x % 1 == 0}, 48)
    chart.label((0, 6), w.say("Earns"), "small", after=view.settings.currency or "")
    chart.label((FULL_WIDTH - 8, _HEIGHT - 6), w.say("Yeses in all"), "small", "right", 300)
    plot.mark("line", "accent", *points)
    plot.mark("ring", "muted", audited)
    plot.mark("dot", "accent", best)
    most = w.say("most, at {cutoff}", cutoff=at) if (at := options.cutoff(view, BEST)) else ""
    for point, name, below in ((audited, w.say("as audited"), 10), (best, most, -10)):
        x, y = plot.at(*point)
        chart.label((x, y + below), name, "small", "centre", 80)
    return chart
