"""What the decisions earn, where the user has put a value on a find and a cost on a yes."""

from report_gen.report.blocks import Block, Heading, Section, Text
from report_gen.report.sections import cutoff_options as options
from report_gen.report.sections.cutoff_charts import earnings_chart
from report_gen.report.sections.cutoff_options import BEST, KEY, TODAY, Option, amount, money
from report_gen.report.view import View
from report_gen.results import Estimate
from report_gen.results.cutoffs import CutOffs


def money_blocks(view: View, facts: CutOffs) -> list[Block]:
    if not facts.earnings:
        return []
    blocks: list[Block] = [Text(_earnings(view)), earnings_chart(view, facts.earnings)]
    return [Heading(view.words.say("In money")), *blocks]


def _gain(view: View) -> float:
    return round(amount(view, BEST, "net_value") - amount(view, TODAY, "net_value"), 2)


def money_line(view: View, facts: CutOffs) -> list[Text]:
    if not facts.earnings:
        return []
    w, today = view.words, money(view, amount(view, TODAY, "net_value"))
    text = w.say("Today's decisions earn {today}; no shared cut-off earns more.", today=today)
    if _gain(view) > 0:
        text = w.say(
            "Today's decisions earn {today}. In hindsight, the best cut-off earns {gain} more.",
            today=today,
            gain=money(view, _gain(view)),
        )
    return [Text(text, w.say("In money."), KEY)]


def money_section(view: View, facts: CutOffs) -> Section:
    w, gain = view.words, _gain(view)
    heading = w.say("No other cut-off would have earned more")
    if gain > 0:
        heading = w.say("Another cut-off would have earned {sum} more", sum=money(view, gain))
    ways = [TODAY, BEST, Option("observed")]
    table = options.totals_table(view, ways, w.say("Counted on these {cases}."))
    blocks: list[Block] = [Text(_earnings(view)), earnings_chart(view, facts.earnings), table]
    return Section(KEY, w.say("Which cut-off earns most?"), heading, blocks)


def _earnings(view: View) -> str:
    w, settings, cutoff = view.words, view.settings, options.figures(view, BEST)["threshold"]
    terms = w.say(
        "With {value} for each of the {positives} found and a cost of {cost} for each yes, today's "
        "decisions earn {today}.",
        value=money(view, settings.value_per_positive or 0),
        cost=money(view, settings.cost_per_yes or 0),
        today=money(view, amount(view, TODAY, "net_value")),
    )
    if not isinstance(cutoff, Estimate):
        return terms + " " + w.say("No shared cut-off earns more than giving no yes at all.")
    best = w.say(
        "The shared cut-off that earns most is {cutoff}, with {best}. It was picked in hindsight, "
        "so expect somewhat less on new {cases}.",
        cutoff=options.cutoff_text(view, cutoff.value),
        best=money(view, amount(view, BEST, "net_value")),
    )
    return f"{terms} {best}"
