"""An audit as the sections look at it: figures and findings by group, and how to write them."""

from report_gen.report.view.formatting import THIN, Formatting
from report_gen.report.view.lookup import MOST_APPENDIX_ROWS, MOST_ROWS, THIN_FIGURE
from report_gen.report.view.naming import FOLDED, Naming
from report_gen.results.verdict import FEW_CASES

__all__ = ["FEW_CASES", "FOLDED", "MOST_APPENDIX_ROWS", "MOST_ROWS", "THIN", "THIN_FIGURE", "View"]


class View(Naming, Formatting):
    """Made once for a report, and handed to every question."""
