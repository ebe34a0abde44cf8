"""Where an engine grouped the rows: whether it rounded the scores, and what that can have done."""

import math

from report_gen.report.blocks import Part, Text
from report_gen.report.view import View
from report_gen.results.ledger import Rounding

_NOTICEABLE = 0.005
"""Half of the unit in which page one shows an AUC."""


def rounding_part(view: View) -> Part:
    w, data = view.words, view.audit.data
    if data.engine is None:
        return Part()
    said = [
        w.say("{engine} counted the rows, and handed over only the counts.", engine=data.engine)
    ]
    if data.rounding:
        said += _effects(view, data.rounding)
    elif view.audit.scoring.kind != "decision" and not (data.challenger_rounding or data.averaged):
        said.append(w.say("No score was rounded."))
    if data.averaged:
        said.append(
            w.say(
                "To keep the counts few, nearly equal values were replaced by their mean in these "
                "columns: {columns}. Counts and overall totals are kept. Other figures are close "
                "to those of the rows, but not the same.",
                columns=w.listed([view.column(name) for name in data.averaged], 8),
            )
        )
    if data.challenger_rounding:
        said.append(
            w.say(
                "Rounding can have moved the challenger's AUC by at most {auc} in 100, and by at "
                "most {group} in 100 for a single group.",
                auc=_at_most(view, 100 * data.challenger_rounding.auc),
                group=_at_most(view, 100 * data.challenger_rounding.group_auc),
            )
        )
    part = Part(method=[Text(" ".join(said), w.say("Counting."))])
    worst = max((r.auc for r in (data.rounding, data.challenger_rounding) if r), default=0)
    caveat = w.say(
        "Scores were rounded, which can move the pairs in order by up to {n} in 100.",
        n=_at_most(view, 100 * worst),
    )
    if worst >= view.settings.sizes.auc:
        part.warnings.append(Text(caveat, w.say("The ranking is rough."), style="warning"))
    elif worst >= _NOTICEABLE or (worst and view.settings.short):  # which has no appendix
        part.key_limits.append(caveat)
    return part


def _effects(view: View, effects: Rounding) -> list[str]:
    w = view.words
    return [
        w.say(
            "To keep the counts few, scores were rounded to steps. No score moved across the "
            "cut-off in use, so every yes and no is exact. Rounding can have moved the pairs in "
            "order (AUC) by at most {auc} in 100, and by at most {group} in 100 for a single "
            "group. Combinations of groups can have moved further. No score, and so no mean "
            "score, moved by more than {score}. Other cut-offs lie between two steps, and the "
            "fullest step holds {share} in 100 {cases}.",
            auc=_at_most(view, 100 * effects.auc),
            group=_at_most(view, 100 * effects.group_auc),
            score=_at_most(view, effects.score),
            share=_at_most(view, 100 * effects.step_share),
        ),
        w.say("The ranges do not include the rounding."),
    ]


def _at_most(view: View, bound: float) -> str:
    """To two digits, and upwards, so that it is still a bound."""
    unit = 10.0 ** (math.floor(math.log10(bound)) - 1) if bound else 1
    return view.words.score(math.ceil(bound / unit) * unit)
