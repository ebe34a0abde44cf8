"""What changed since the earlier periods, and since the reference?"""

from msgspec.structs import replace

from report_gen.pipeline.history.comparing import Comparing
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    scored, settings = study.scored, study.settings
    now = study.watched
    if not (scored.ledger.period or settings.reference):
        return Answer(conclude=lambda audit: replace(audit, sums=now.sums))
    comparing = Comparing(now, scored, study.earlier, settings, study.protected)
    return Answer(comparing.measured, conclude=comparing.conclude)
