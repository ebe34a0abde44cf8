"""What changed since the earlier periods, and since the reference?"""

from msgspec.structs import replace

from report_gen.analyses.disclosure.folding import folded
from report_gen.pipeline.history.comparing import Comparing
from report_gen.pipeline.history.watches import watched
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    scored, settings = study.scored, study.settings
    everyone = scored.population
    is_whole = everyone.count.sum() == scored.cases.count.sum()
    now = watched(scored.cases, scored.cases if is_whole else folded(everyone).rows, everyone)
    if not (scored.ledger.period or settings.reference):
        return Answer(conclude=lambda audit: replace(audit, sums=now.sums))
    comparing = Comparing(now, scored, study.earlier, settings)
    return Answer(comparing.measured, conclude=comparing.conclude)
