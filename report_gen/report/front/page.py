"""Page one, which stands alone: can I rely on it, for whom not, and what must I decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from report_gen.report.blocks import Block, Decision, Heading, Headline, Part, Text
from report_gen.report.front.attention import attention
from report_gen.report.front.chart import front_chart
from report_gen.report.front.status import status
from report_gen.report.skill import skill
from report_gen.report.view import THIN, THIN_FIGURE, View
from report_gen.report.words.language import capitalised, plain


class Room(NamedTuple):
    """How much page one may show."""

    scale: float = 1.0
    items: int = 3
    chart_rows: int = 10
    in_practice: bool = True


class KeyFigure(NamedTuple):
    value: str
    unit: str
    meaning: str
    range: str


@dataclass(frozen=True)
class Front:
    scale: float
    scope: str
    verdicts: list[Headline]
    warnings: list[Text]
    figures: list[KeyFigure]
    in_practice: list[Block]
    attention: list[Block]
    chart: list[Block]
    decision: Decision | None
    lines: list[Text]
    limits: list[Block]


def front_page(view: View, parts: Sequence[Part], room: Room) -> Front:
    w = view.words
    items = [item for part in parts for item in part.items]
    # There is nothing to decide about the cut-offs of a model that may be guessing.
    decisions = [part.decision for part in parts if skill(view) in ("sound", "weak")]
    decision = next(filter(None, decisions), None)
    limits = [limit for part in parts for limit in part.limits]
    if not (view.settings.train or (view.audit.model and view.audit.model.baseline)):
        limits.append(
            w.say(
                "The figures come from one sample, and assume that the model never saw these "
                "{cases} in training."
            )
        )
    own = status(view, items, decision is not None)
    return Front(
        scale=room.scale,
        scope=_scope(view),
        verdicts=[*(part.verdict for part in parts if part.verdict), own],
        warnings=[warning for part in parts for warning in part.warnings],
        figures=_key_figures(view),
        in_practice=_in_practice(view) if room.in_practice else [],
        attention=attention(view, items, room.items),
        chart=front_chart(view, room.chart_rows) if room.chart_rows else [],
        decision=decision,
        lines=[line for part in parts for line in part.lines],
        limits=[Heading(w.say("What this audit cannot tell")), Text(" ".join(limits))]
        * bool(limits),
    )


def _scope(view: View) -> str:
    w, scoring, settings = view.words, view.audit.scoring, view.settings
    positives = view.count("true_positives") + view.count("false_negatives")
    outcome = f"{view.column(settings.outcome or '')} = {plain(view.audit.data.positive)[:40]}"
    sentences = [
        w.say_n(
            "{total} {cases}, among them {n} {positive}{meaning}.",
            "{total} {cases}, among them {n} {positives}{meaning}.",
            positives,
            total=w.number(view.count()),
            meaning="" if w.nouns.positives else f" ({outcome})",
        )
    ]
    if scoring.kind != "decision" and scoring.threshold is not None:
        cut = w.score(scoring.threshold, 10)
        sentences.append(
            w.say("The cut-off is {cut}: that score or less is a yes.", cut=cut)
            if scoring.lower_is_positive
            else w.say("The cut-off is {cut}: that score or more is a yes.", cut=cut)
        )
    if purpose := plain(w.own.purpose or settings.purpose or ""):
        purpose = purpose if len(purpose) <= 200 else f"{purpose[:199]}…"
        sentences.insert(0, capitalised(purpose) + ("" if purpose[-1] in ".!?…" else "."))
    return " ".join(sentences)


def _key_figures(view: View) -> list[KeyFigure]:
    w = view.words
    meanings = {
        "recall": w.say("{positives} are found"),
        "false_positive_rate": w.say("{negatives} get a wrong yes"),
        "precision": w.say("yeses are right"),
        "auc": w.say("pairs rank the {positive} above the {negative} (chance: 50)"),
    }
    if any(isinstance(noun, str) for noun in (w.nouns.positives, w.nouns.negatives)):  # no singular
        meanings["auc"] = w.say("pairs are put in the right order (chance: 50)")
    figures = []
    for metric, meaning in meanings.items():
        if estimate := view.estimate(metric):
            value, span = view.figure(estimate), view.plausibly(estimate)
            if estimate.n < THIN_FIGURE:
                value += THIN
                span += "; " + w.say("*of only {n}", n=estimate.n)
            unit = w.say("in {scale}", scale=view.out_of(metric))
            figures.append(KeyFigure(value, unit, meaning, span))
    return figures


def _in_practice(view: View) -> list[Block]:
    w = view.words
    found, wrong, missed = map(view.count, ("true_positives", "false_positives", "false_negatives"))
    if not 0 < found + wrong < view.count():
        return []
    text = w.say(
        "Its yeses were right {found} times and wrong {wrong} times, and it missed {missed} of the "
        "{positives}. As many yeses at random would be right about {blind} times.",
        found=w.number(found),
        wrong=w.number(wrong),
        missed=w.number(missed),
        blind=w.number((found + wrong) * (found + missed) / view.count()),
    )
    return [Text(text, w.say("In practice."))]
