"""How well does the model discriminate, in a validator's terms?"""

from report_gen.analyses.validation import curve
from report_gen.cases import Cases
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results.questions.validation import Validation


def measure(study: Study) -> Answer:
    """Only for an audit that has a validator among its readers."""
    settings, reference = study.settings, study.scored.reference
    if not (settings.require or settings.grade or settings.reference):
        return Answer()
    curves = [curve(study.cases, "current")]
    if isinstance(reference, Cases) and reference.score is not None:
        curves.append(curve(reference, "reference"))
    return Answer(facts=Validation(tuple(curves)))
