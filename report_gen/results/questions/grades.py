"""The rating scale as a whole. Each grade's figures are in the `grades` analysis."""

import msgspec

from report_gen.results.disclosure import Fold


class Grades(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    column: str
    order: tuple[str, ...]
    """From the least likely positive to the likeliest, by mean score. The blank comes last."""
    herfindahl: float
    """The sum of the grades' squared shares: 1 over their number where all are of one size."""
    inversions: tuple[tuple[str, str], ...] = ()
    """Neighbours of which the first has, beyond chance, the higher base rate."""
    folds: tuple[Fold, ...] = ()
