"""Does the model meet the approval rules?"""

from msgspec.structs import replace

from report_gen.checks.rules import apply_rules
from report_gen.inputs.parse.names import positions_of
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.settings import Settings


def measure(study: Study) -> Answer:
    rules, waivers = study.settings.require, study.settings.waive

    def approve(audit: Audit) -> Audit:
        approval = apply_rules(
            audit.estimates, audit.findings, rules, waivers, study.day, audit.data.left_out
        )
        return replace(audit, approval=approval)

    return Answer(conclude=approve if rules or waivers else None)


def with_columns_matched(settings: Settings) -> Settings:
    """Rules and waivers spell each column as the option that names it does."""
    columns = (*settings.groups, *settings.search)

    def matched(name: str) -> str:
        return next((columns[place] for place in positions_of(name, columns)), name)

    rules = [replace(rule, each=rule.each and matched(rule.each)) for rule in settings.require]
    waivers = [
        replace(w, group=w.group and {matched(name): label for name, label in w.group.items()})
        for w in settings.waive
    ]
    return replace(settings, require=tuple(rules), waive=tuple(waivers))
