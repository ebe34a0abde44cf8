"""What the decisions earn, where the user has put a value on a find and a cost on a yes."""

from report_gen.report.blocks import Block, Section, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.charts import earnings_chart
from report_gen.report.sections.cutoffs.options import AUDITED, BEST, earned, money, price
from report_gen.report.view import View
from report_gen.results.questions.cutoffs import CutOffs


def money_section(view: View, facts: CutOffs) -> list[Section]:
    """In hindsight. What a move would earn on new cases is among the remedies."""
    if not options.figures(view, BEST):
        return []
    blocks: list[Block] = [_terms(view)]
    blocks += [earnings_chart(view, facts.earnings)] if facts.earnings else []
    blocks.append(options.totals_table(view, [AUDITED, BEST]))
    tried = next((remedy for remedy in view.audit.remedies if remedy.key == "cut-off"), None)
    is_quiet = tried is not None and tried.reason in ("not-shown", "action")
    question = view.words.say("Which cut-off earns most?")
    heading = view.words.say("No other cut-off is shown to earn more") if is_quiet else _best(view)
    return [Section("money", question, heading, blocks, quiet=is_quiet)]


def _best(view: View) -> str:
    w, gain = view.words, earned(view, options.change(view, BEST))
    if gain <= 0:
        return w.say("No other shared cut-off would have earned more")
    if not (cutoff := options.cutoff(view, BEST)):
        return w.say(
            "In hindsight, no {yeses} at all would have saved {sum}", sum=money(view, gain)
        )
    return w.say(
        "In hindsight, a cut-off of {cutoff} would have earned {sum} more",
        cutoff=cutoff,
        sum=money(view, gain),
    )


def _terms(view: View) -> Text:
    w = view.words
    text = w.say(
        "With {value} for each of the {positives} found and a cost of {cost} for each {yes}, "
        "today's decisions earn {audited}. The best shared cut-off earns {best}, but was picked in "
        "hindsight: expect somewhat less on new {cases}.",
        value=money(view, view.settings.value_per_positive or 0),
        cost=money(view, view.settings.cost_per_yes or 0),
        audited=money(view, earned(view, price(view, AUDITED))),
        best=money(view, earned(view, price(view, BEST))),
    )
    if view.audit.data.outcomes_only_for:
        text += " " + w.say("Only the {cases} that have outcomes are counted, and can be moved.")
    return Text(text)
