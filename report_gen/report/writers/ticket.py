"""`summary.md`: the approval page, short enough to paste into Jira, GitHub or GitLab."""

import re

from report_gen.report.blocks import Text
from report_gen.report.document import Document
from report_gen.report.sections.approval import rules
from report_gen.report.sections.approval.section import facts, limits
from report_gen.report.sections.challenger import comparison_in_brief
from report_gen.report.sections.weak_spots import spots_in_brief
from report_gen.report.view import View
from report_gen.report.words.language import capitalised, plain
from report_gen.results.questions.approval import Approval, GroupResult, RuleResult

MOST_GROUPS = 6
_MARKUP = re.compile(
    r"""[\\`*\[\]{}|~^$]
    | _(?![^\W_]) | (?<![^\W_])_  # except inside a word
    | [<&!](?=\S)                 # tags, entities and images
    | (?<!\w)[-+](?=[^\s\d])      # Jira's strike-through and underline
    """,
    re.VERBOSE,
)
# No escape stops a tracker from making links of these. A zero-width space after them does.
_LINKED = re.compile(
    r"""[@\#!&%~$](?=[\w"])       # mentions, and references to issues and labels
    | :(?=\S) | \.(?=[^\W\d]{2})  # addresses and emoji
    | (?<=[A-Z])(?<!SHA)-(?=\d)   # a ticket's key
    | \?(?=\?)
    """,
    re.VERBOSE,
)


def to_markdown(document: Document) -> str:
    view, result = document.view, document.view.audit.approval
    assert result is not None
    w, verdict = view.words, rules.lead(view, result)
    waivers = [
        f"- **{_text(capitalised(rules.waiver_state(w, each)))}:** "
        + _text(
            f"{rules.waived_item(view, result, each)} · {each.waiver.reason} · {each.waiver.by}"
        )
        for each in result.waivers
    ]
    extras = filter(None, [comparison_in_brief(view), spots_in_brief(view)])
    parts = [
        [f"## {_text(verdict.headline)}"],
        _page_one(document),
        [f"- **{name}:** {_text(value)}" for name, value in facts(view)],
        [f"### {w.say('Rules')}"],
        [line for rule in result.rules for line in _rule_lines(view, rule)],
        *([[f"### {w.say('Waivers')}"], waivers] if waivers else []),
        *([_with_lead(extra)] for extra in extras),
        [_limits(view, result)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _page_one(document: Document) -> list[str]:
    """Rules can be met while something else speaks against the model, so its verdict follows."""
    front = document.front
    lines = [f"**{front.label}.** {_text(front.verdicts[0].headline)}", ""]
    told = (*front.warnings, *front.attention, *front.decision.blocks)
    texts = (block for block in told if isinstance(block, Text))
    return lines + [f"- {_with_lead(text)}" for text in texts]


def _with_lead(text: Text) -> str:
    if not text.lead:
        return f"\u200b{_text(text.text)}"  # or a name at its start could open a list or a heading
    return f"**{_text(text.lead)}** {_text(text.text)}".rstrip()


def _rule_lines(view: View, result: RuleResult) -> list[str]:
    w, rule = view.words, result.rule
    waived = result.standing == "met" != result.status
    outcome = rules.outcome_name(w, result.status if waived else result.standing, waived=waived)
    title = " · ".join(filter(None, [rule.name, rules.requirement(view, rule)]))
    lines = [f"- **{capitalised(outcome)}:** {_text(title)}"]
    if not result.verdicts[0].group:
        return [f"{lines[0]} · {_figure(view, result, result.verdicts[0])}"]
    short = [verdict for verdict in rules.worst_first(result) if verdict.status != "met"]
    for verdict in short[:MOST_GROUPS]:
        status = capitalised(rules.outcome_name(w, verdict.status, waived=verdict.waived))
        group = _text(view.label(verdict.group))
        lines.append(f"  - {status}: {group} · {_figure(view, result, verdict)}")
    if len(short) > MOST_GROUPS:
        lines.append(f"  - {w.say_n('{n} more', '{n} more', len(short) - MOST_GROUPS)}")
    return lines


def _figure(view: View, result: RuleResult, verdict: GroupResult) -> str:
    value, span = rules.measured(view, result.rule, verdict)
    said = [f"{value} ({span})" if span else value, rules.to_settle(view, verdict)]
    return _text(" · ".join(filter(None, said)))


def _limits(view: View, result: Approval) -> str:
    return f"**{view.words.say('Limits')}.** {_text(' '.join(limits(view, result)))}"


def _text(text: str) -> str:
    """Shows as written. It must not start a line, where more characters have a meaning."""
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub("\\g<0>\u200b", plain(text)))
