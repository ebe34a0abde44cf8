"""What the decisions earn, where the user has put a value on a find and a cost on a yes."""

from report_gen.report.blocks import Block, Heading, Section, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.charts import earnings_chart
from report_gen.report.sections.cutoffs.options import AUDITED, BEST, KEY, earned, money, price
from report_gen.report.view import View
from report_gen.results.cutoffs import CutOffs


def money_blocks(view: View, facts: CutOffs) -> list[Block]:
    if not facts.earnings:
        return []
    return [Heading(view.words.say("In money")), _terms(view), earnings_chart(view, facts.earnings)]


def money_line(view: View) -> list[Text]:
    return [Text(f"{_best(view)}.", view.words.say("In money."), KEY)]


def money_section(view: View, facts: CutOffs) -> Section:
    table = options.totals_table(view, [AUDITED, BEST])
    blocks: list[Block] = [_terms(view), earnings_chart(view, facts.earnings), table]
    return Section(KEY, view.words.say("Which cut-off earns most?"), _best(view), blocks)


def _best(view: View) -> str:
    w, gain = view.words, earned(view, options.change(view, BEST))
    if gain <= 0:
        return w.say("No other shared cut-off would have earned more")
    if not (cutoff := options.cutoff(view, BEST)):
        return w.say("Giving no yes at all would have saved {sum}", sum=money(view, gain))
    return w.say(
        "One cut-off of {cutoff} would have earned {sum} more", cutoff=cutoff, sum=money(view, gain)
    )


def _terms(view: View) -> Text:
    text = view.words.say(
        "With {value} for each of the {positives} found and a cost of {cost} for each yes, the "
        "decisions audited earn {audited}. The best shared cut-off earns {best}, but was picked in "
        "hindsight: expect somewhat less on new {cases}.",
        value=money(view, view.settings.value_per_positive or 0),
        cost=money(view, view.settings.cost_per_yes or 0),
        audited=money(view, earned(view, price(view, AUDITED))),
        best=money(view, earned(view, price(view, BEST))),
    )
    return Text(text)
