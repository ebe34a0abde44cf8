"""How well does the model do: overall, by group, and at each level of the score?"""

from functools import partial

from msgspec.structs import replace

from report_gen.analyses.calibration import calibration
from report_gen.analyses.tasks.binary.groups import by_group
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    measured, skipped = by_group(study.cases, study.watched.reduce)
    return Answer(measured, conclude=partial(replace, pairs_skipped=skipped))


def measure_calibration(study: Study) -> Answer:
    return Answer(calibration(study.cases))
