"""Does one cut-off treat groups alike? The options and their price. The owner decides."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Heading, Part, Section, Text
from report_gen.report.sections.cutoffs import decision as asking
from report_gen.report.sections.cutoffs import options
from report_gen.report.sections.cutoffs.charts import trade_off_chart
from report_gen.report.sections.cutoffs.decision import Offer
from report_gen.report.sections.cutoffs.money import money_blocks, money_line, money_section
from report_gen.report.sections.cutoffs.options import AUDITED, BEST, KEY, Option, cutoff, price
from report_gen.report.skill import is_useless, skill
from report_gen.report.view import View
from report_gen.results import Finding, Group
from report_gen.results.cutoffs import GAPS, CutOffs
from report_gen.results.figures import distinct_groups
from report_gen.results.verdict import WIDEST_TELLING

_MOST_GROUPS, _MOST_COLUMNS = 8, 2


def cutoffs_part(view: View) -> Part:
    w, facts = view.words, view.audit.cutoffs
    if facts is None or is_useless(view) or view.audit.scoring.top:
        return Part()
    gaps = [finding for finding in view.flagged if finding.code in GAPS]
    gaps.sort(key=lambda gap: (bool(view.waived_until([gap])), len(gap.group)))
    flagged = dict.fromkeys(column for gap in gaps for column in gap.group)
    columns = [c for c in flagged if len(_with_cutoff(view, Option("observed", c))) > 1]
    offers = [asking.offer_for(view, column, gaps) for column in columns]
    offers = [offer for offer in offers if _changes_anything(view, offer.option)][:_MOST_COLUMNS]
    question = w.say("Does one cut-off treat groups alike?")
    if not offers or skill(view) == "unproven":
        if facts.earnings:
            return Part([money_section(view, facts)], lines=money_line(view))
        if gaps or not _could_tell(view):
            return Part()
        heading = w.say("No gap was found that calls for a cut-off per group")
        return Part([Section(KEY, question, heading, [_one_cutoff(view)])], method=[_method(view)])
    asks = not view.waived_until(gaps)
    blocks = [
        *_in_all(view, offers, facts),
        *([] if asks else [asking.caution(view, offers[0])]),
        *_by_group(view, offers, facts),
        *money_blocks(view, facts),
    ]
    return Part(
        [Section(KEY, question, _heading(view, offers[0], gaps), blocks, True)],
        decision=asking.decision(view, offers[0]) if asks else None,
        lines=money_line(view) if facts.earnings and not asks else [],
        method=[_method(view)],
    )


def _changed(view: View, option: Option) -> Sequence[Group]:
    return option.only or view.groups(option.column)


def _changes_anything(view: View, option: Option) -> bool:
    return any(any(options.change(view, option, group)) for group in _changed(view, option))


def _with_cutoff(view: View, option: Option) -> list[Group]:
    return [group for group in view.groups(option.column) if cutoff(view, option, group)]


def _could_tell(view: View) -> bool:
    tested = (f for f in view.audit.findings if f.code == "recall-gap" and f.gap)
    return skill(view) != "unproven" and any((f.could_hide or 0) <= WIDEST_TELLING for f in tested)


def _one_cutoff(view: View) -> Text:
    text = view.words.say(
        "To find {n} of every 100 {positives}, one cut-off for everyone would be {cutoff}.",
        n=options.target(view),
        cutoff=cutoff(view, Option("observed")),
    )
    return Text(f"{text} {_against_audited(view, Option('observed'))}")


def _against_audited(view: View, option: Option) -> str:
    w, after, before = view.words, price(view, option), price(view, AUDITED)
    if after == before:
        return w.say("That would leave the totals as they are.")
    return w.say(
        "That would find {found} {positives} for {wrong} wrong yeses, against {found_before} for "
        "{wrong_before}.",
        found=w.number(after.found),
        wrong=w.number(after.wrong),
        found_before=w.number(before.found),
        wrong_before=w.number(before.wrong),
    )


def _heading(view: View, offer: Offer, gaps: list[Finding]) -> str:
    w, faults = view.words, offer.on_faults
    if faults and all(effect.is_gain for effect in faults):
        return w.say(
            "A separate cut-off would mean {effect}", effect=asking.phrase(view, faults[0])
        )
    names = options.names(view, distinct_groups([gap.group for gap in gaps]))
    return w.say("The errors fall harder on {names}", names=names)


def _in_all(view: View, offers: list[Offer], facts: CutOffs) -> list[Block]:
    w, option = view.words, offers[0].option
    each, shared, assured = (
        Option(rule, option.column) for rule in ("observed", "as_many_yeses", "assured")
    )
    aim = w.say(
        "Each {column} could have its own cut-off, set to find {n} of every 100 {positives}.",
        column=view.column(option.column),
        n=options.target(view),
    )
    if option.only:
        aim = w.say(
            "The cut-off could change for {names} alone, to find {n} of every 100 {positives}.",
            names=options.names(view, option.only),
            n=options.target(view),
        )
    text = f"{aim} {_against_audited(view, option)} {_against_shared(view, each, shared)}"
    ways = [AUDITED, *[option] * bool(option.only), each, shared]
    ways += [assured] * (_with_cutoff(view, assured) == _with_cutoff(view, each))
    ways += [*(offer.option for offer in offers[1:]), *[BEST] * bool(facts.earnings)]
    others = [line for offer in offers[1:] if offer.on_faults for line in _in_brief(view, offer)]
    chart = trade_off_chart(view, view.shown(_changed(view, option), _MOST_GROUPS))
    return [Text(text), chart, options.totals_table(view, ways), *others]


def _in_brief(view: View, offer: Offer) -> list[Text]:
    gain, cost = asking.balance(view, offer)
    return [gain, Text(" ".join([cost.text, *asking.drawbacks(view, offer)]), cost.lead)]


def _against_shared(view: View, each: Option, shared: Option) -> str:
    w, own, moved = view.words, price(view, each), price(view, shared)
    if sum(own) != sum(moved):
        return w.say("Scores are tied, so no shared cut-off gives just as many yeses.")
    return w.say(
        "One per {column} gives {yeses} yeses and finds {own}; moving the shared cut-off until it "
        "gives as many finds {moved}.",
        column=view.column(each.column),
        yeses=w.number(sum(own)),
        own=w.number(own.found),
        moved=w.number(moved.found),
    )


def _by_group(view: View, offers: list[Offer], facts: CutOffs) -> list[Block]:
    w = view.words
    changed = _changed(view, offers[0].option)
    first = view.shown(changed, _MOST_GROUPS)
    others = [effect.group for offer in offers[1:] for effect in offer.on_faults]
    note = w.say(
        "Arrows lead to the group's own cut-off; “shared” is the moved cut-off for everyone. An "
        "own cut-off is fitted to these {cases}, and may well fall short on new ones."
    )
    if facts.positives_to_assure:
        note += " " + w.say(
            "One with a safety margin reaches the aim 95 times in 100, and needs at least {n} "
            "{positives}.",
            n=w.number(facts.positives_to_assure),
        )
    if len(first) < len(changed):
        note += " " + w.say("Only the flagged and the largest groups are shown.")
    return [
        Heading(w.say("What changes for each group")),
        options.groups_table(
            view, [*first, *view.shown(distinct_groups(others), _MOST_GROUPS // 2)], note
        ),
    ]


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "A group's own cut-off (observed) is the strictest that reaches --target-recall on these "
        "{cases}; the one with a margin (assured) is a one-sided 95% tolerance limit. Printed "
        "ones are rounded towards yes, and their counts include close calls. Every group's are in "
        "audit.json, and report-gen decide --per-group applies them (see also --flagged-only)."
    )
    return Text(text, w.say("Cut-offs."))
