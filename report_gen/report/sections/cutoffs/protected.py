"""A gap on a protected column. No cut-off by it is proposed, so only a shared move is shown."""

from collections.abc import Sequence

from report_gen.declarations.kinds import gap_in_rate
from report_gen.report.blocks import Action, Block, Cell, Table, Text
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.options import (
    AUDITED,
    KEY,
    CutOffOption,
    change,
    cutoff,
    price,
)
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.questions.cutoffs import HALVING
from report_gen.results.questions.remedies import best_remedy


def protected_action(view: View, gaps: Sequence[Finding]) -> Action:
    """`gaps` are the findings of the causes, the one that leads them first."""
    w, gap = view.words, gaps[0]
    # Beside a move that was tried and pays, an illustration would read as contrary advice.
    pays = any(
        remedy.key == "cut-off" and (remedy.recommended or remedy.reason == "widens-gap")
        for remedy in view.audit.remedies
    )
    why = _under_best(view, gap) or (_in_brief(view, gap) if _moves(view, gap) and not pays else "")
    what = w.say("decide whether this gap is acceptable.")
    if sum(cause.protected and cause.nature != "fault" for cause in view.audit.causes) > 1:
        what = w.say("decide whether these gaps are acceptable.")
    return Action("you-with-a-lawyer", what, why, KEY, gaps)


def protected_heading(view: View, gap: Finding) -> str:
    w, name = view.words, view.name(gap.group)
    if not _moves(view, gap):
        return w.say("No cut-off is proposed for {name} alone", name=name)
    if _would_stay(view, gap):
        return w.say("Moving the cut-off would not close the gap for {name}", name=name)
    return w.say("Moving the cut-off would narrow the gap for {name}, at a price", name=name)


def protected_blocks(view: View, gap: Finding) -> list[Block]:
    w = view.words
    columns = [view.spoken(column) for column in gap.group if column in view.audit.protected]
    law = w.say(
        "Cut-offs that differ by {column} can be unlawful, so none is proposed. Whether this gap "
        "is acceptable is for you to decide, with a lawyer.",
        column=w.listed(columns, either=True),
    )
    if not _moves(view, gap):
        return [Text(law)]
    moved = CutOffOption(HALVING[gap.code])
    text = w.say(
        "One cut-off of {cutoff} for everyone is an illustration, not advice.",
        cutoff=cutoff(view, moved),
    )
    head = [
        Cell(""),
        Cell(w.say("{Positives} found"), w.say("number")),
        Cell(w.say("{False_alarms}"), w.say("number")),
        Cell(view.name(gap.group), _unit(view, gap)),
        Cell(w.say("Everyone else"), _unit(view, gap)),
    ]
    rows = [
        [
            Cell(options.option_name(view, option)),
            *(Cell(w.number(count)) for count in price(view, option)),
            *(Cell(view.value(gap.metric, rate)) for rate in _rates(view, gap, option)),
        ]
        for option in (AUDITED, moved)
    ]
    return [Text(f"{law} {text}"), Table(head, rows, (28, 15, 15))]


def _moves(view: View, gap: Finding) -> bool:
    moved = CutOffOption(HALVING[gap.code])
    is_priced = cutoff(view, moved) and options.figures(view, moved, gap.group)
    return bool(is_priced and any(map(round, change(view, moved))))


def _unit(view: View, gap: Finding) -> str:
    w = view.words
    if gap.code == "recall-gap":
        return w.say("found, in 100")
    return w.say("{false_alarms}, in {scale}", scale=view.out_of(gap.metric))


def _rates(view: View, gap: Finding, option: CutOffOption) -> tuple[float, float]:
    """The gap's rate in its group, and among everyone else."""
    side = int(gap.code != "recall-gap")
    return _shares(view, gap, price(view, option, gap.group)[side], price(view, option)[side])


def _shares(view: View, gap: Finding, own: float, in_all: float) -> tuple[float, float]:
    """`_rates`, from the positives found or the false positives."""
    among = ("true_positives", "false_negatives")
    if gap.code != "recall-gap":
        among = ("false_positives", "true_negatives")
    inside, everyone = (
        sum(found.value for metric in among if (found := view.estimate(metric, group)))
        for group in (gap.group, {})
    )
    return own / (inside or 1), (in_all - own) / (everyone - inside or 1)


def _would_stay(view: View, gap: Finding) -> bool:
    own, rest = _rates(view, gap, CutOffOption(HALVING[gap.code]))
    harm = rest - own if gap.code == "recall-gap" else own - rest
    return harm > 0 and harm >= gap_in_rate(view.settings.sizes, own, rest)


def _under_best(view: View, gap: Finding) -> str:
    """Where a remedy is recommended, what it does to the gap matters more than an illustration."""
    best = best_remedy(view.audit.remedies)
    metric = "true_positives" if gap.code == "recall-gap" else "false_positives"
    own, everyone = (best and best.effect(metric, group) for group in (gap.group, {}))
    if not (own and everyone) or (own.after, everyone.after) == (own.before, everyone.before):
        return ""
    rate, rest = (view.value(gap.metric, x) for x in _shares(view, gap, own.after, everyone.after))
    return view.words.say(
        "With the change that is recommended, it would be {own} against {rest}.",
        own=rate,
        rest=rest,
    )


def _in_brief(view: View, gap: Finding) -> str:
    w, moved = view.words, CutOffOption(HALVING[gap.code])
    text = w.say(
        "A cut-off of {cutoff} would {effect}.",
        cutoff=cutoff(view, moved),
        effect=options.exchange(view, change(view, moved)),
    )
    stays = w.say("A gap would stay.") if _would_stay(view, gap) else w.say("The gap would narrow.")
    return f"{text} {stays}"
