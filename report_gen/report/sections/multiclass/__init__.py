"""All that a report says only of a model of several classes, in the order of its questions."""

from report_gen.report.sections.multiclass import overview
from report_gen.report.sections.multiclass.causes import causes_part
from report_gen.report.sections.multiclass.classes import classes_part
from report_gen.report.sections.multiclass.confidence import confidence_part
from report_gen.report.sections.multiclass.reference import groups_part, reference_part
from report_gen.report.sections.multiclass.sets import sets_part

WITH_OUTCOMES = (
    overview.with_outcomes,
    reference_part,
    causes_part,
    groups_part,
    sets_part,
    classes_part,
    confidence_part,
)
WITHOUT_OUTCOMES = (overview.without_outcomes,)
