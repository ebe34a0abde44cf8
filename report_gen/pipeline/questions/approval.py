"""Does the model meet the approval rules?"""

from msgspec.structs import replace

from report_gen.checks.rules import apply_rules
from report_gen.inputs.parse.names import positions_of
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.settings import Rule, Settings


def measure(study: Study) -> Answer:
    rules, waivers = study.settings.require, study.settings.waive

    def approve(audit: Audit) -> Audit:
        return replace(audit, approval=apply_rules(audit))

    return Answer(conclude=approve if rules or waivers else None)


def with_columns_matched(settings: Settings) -> Settings:
    """Rules and waivers spell each column as the option that names it does."""
    columns = (
        *settings.groups,
        *settings.search,
        *filter(None, [settings.grade, settings.outcome]),
    )

    def matched(name: str) -> str:
        return next((columns[place] for place in positions_of(name, columns)), name)

    def each(rule: Rule) -> str | tuple[str, ...] | None:
        return (
            matched(rule.each)
            if isinstance(rule.each, str)
            else tuple(map(matched, rule.columns)) or None
        )

    rules = [replace(rule, each=each(rule)) for rule in settings.require]
    waivers = [
        replace(w, group=w.group and {matched(name): label for name, label in w.group.items()})
        for w in settings.waive
    ]
    return replace(settings, require=tuple(rules), waive=tuple(waivers))
