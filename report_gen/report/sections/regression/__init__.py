"""All that a report says of a regression alone, in the order of its questions."""

from report_gen.report.sections.regression import overview
from report_gen.report.sections.regression.causes import causes_part
from report_gen.report.sections.regression.groups import estimates_part, groups_part
from report_gen.report.sections.regression.intervals import intervals_part
from report_gen.report.sections.regression.levels import levels_part
from report_gen.report.sections.regression.reference import reference_part

WITH_OUTCOMES = (
    overview.with_outcomes,
    reference_part,
    causes_part,
    groups_part,
    intervals_part,
    levels_part,
)
WITHOUT_OUTCOMES = overview.without_outcomes, estimates_part
