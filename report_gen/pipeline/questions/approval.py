"""Does the model meet the approval rules?"""

from msgspec.structs import replace

from report_gen.checks.rules import apply_rules
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    rules, waivers = study.settings.require, study.settings.waive

    def approve(audit: Audit) -> Audit:
        return replace(audit, approval=apply_rules(audit))

    return Answer(conclude=approve if rules or waivers else None)
