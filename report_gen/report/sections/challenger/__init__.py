"""Is the second model better than the current one, and for whom?"""

from report_gen.report.sections.challenger.section import challenger_part, comparison_in_brief

__all__ = ["challenger_part", "comparison_in_brief"]
