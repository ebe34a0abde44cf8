"""Does one cut-off treat groups alike? The options and their price. The owner decides."""

from collections.abc import Sequence

from report_gen.report.blocks import Action, Block, Heading, Part, Section, Text
from report_gen.report.sections.cutoffs.budget import budget_part
from report_gen.report.sections.cutoffs.money import money_section
from report_gen.report.sections.cutoffs.options import KEY
from report_gen.report.sections.cutoffs.protected import (
    protected_action,
    protected_blocks,
    protected_heading,
)
from report_gen.report.sections.cutoffs.target import target_section
from report_gen.report.sections.cutoffs.trade_off import Offer
from report_gen.report.skill import is_useless, skill
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.figures import distinct_groups
from report_gen.results.questions.cutoffs import GAPS
from report_gen.results.verdict import WIDEST_TELLING


def cutoffs_part(view: View) -> Part:
    audit, facts = view.audit, view.audit.cutoffs
    causes = [
        c for c in audit.causes if c.code in GAPS and c.nature in ("trade-off", "unexplained")
    ]
    burdens = view.explained_by([c for c in causes if set(c.group) & set(audit.protected)])
    others = [finding for finding in view.explained_by(causes) if finding not in burdens]
    actions = [protected_action(view, burdens)] if burdens else []
    if facts is None or is_useless(view):
        return Part(actions=actions)
    part, gaps = budget_part(view), [f for f in view.flagged if f.code in GAPS]
    remedy = next((r for r in audit.remedies if r.key == "per-group" and r.gain), None)
    offer = Offer(view, remedy, gaps) if remedy else None
    if others:
        is_offered = not burdens or audit.settings.target_recall
        actions.append((is_offered and offer and offer.action(others)) or _keep_one(view, others))
    part.actions += actions
    part.sections += [*money_section(view, facts), *_section(view, gaps, burdens, offer)]
    leading = sorted(gaps, key=lambda gap: gap not in others[:1])
    if skill(view) != "unproven" and (target := target_section(view, facts, leading)):
        part.appendix += target
        part.method.append(_method(view))
    return part


def _keep_one(view: View, findings: Sequence[Finding]) -> Action:
    return Action(
        "you", view.words.say("do not set cut-offs by group."), "", KEY, findings, standing="minor"
    )


def _section(
    view: View, gaps: Sequence[Finding], burdens: Sequence[Finding], offer: Offer | None
) -> list[Section]:
    w = view.words
    question = w.say("Does one cut-off treat groups alike?")
    if burdens:
        blocks: list[Block] = protected_blocks(view, burdens[0])
        blocks += [Heading(offer.heading()), *offer.blocks()] if offer else []
        return [Section(KEY, question, protected_heading(view, burdens[0]), blocks, True)]
    if offer:
        return [Section(KEY, question, offer.heading(), offer.blocks(), True)]
    if gaps:
        flagged = distinct_groups(gap.group for gap in gaps)
        heading = w.say("The errors fall harder on {names}", names=view.names(flagged))
        return [Section(KEY, question, f"{heading}. {_why_none(view, gaps)}", [], quiet=True)]
    if not _could_tell(view):
        return []
    heading = w.say("No gap was found that calls for a cut-off per group")
    return [Section(KEY, question, heading, [], quiet=True)]


def _why_none(view: View, gaps: Sequence[Finding]) -> str:
    w = view.words
    of_faults = view.explained_by(view.faults)
    if all(gap in of_faults for gap in gaps):
        return w.say("That comes from a fault in the scores. Mend it, rather than the cut-offs.")
    return w.say("No cut-offs per group are proposed for it.")


def _could_tell(view: View) -> bool:
    tested = (f for f in view.audit.findings if f.code == "recall-gap" and f.gap)
    return skill(view) != "unproven" and any((f.could_hide or 0) <= WIDEST_TELLING for f in tested)


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "A group's own cut-off (observed) is the strictest that reaches --target-recall on these "
        "{cases}; the one with a margin (assured) is a one-sided 95% tolerance limit. Printed "
        "ones give the counts beside them, close calls included. Every group's are in audit.json, "
        "and report-gen decide --per-group applies them (see also --flagged-only)."
    )
    return Text(text, w.say("Cut-offs."))
