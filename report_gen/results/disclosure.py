"""What was done so that no tiny group can be worked out by subtraction."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from report_gen.results.figures import GroupKey, group_key
from report_gen.results.ledger import RARE

WITHHELD = "withheld"
"""Why a combination has no figures: with them, those of a tiny one would follow."""
MOST_FOLDED_IN = 0.1
"""A group is not tested where a larger share of its cases belong to other groups."""


class Fold(msgspec.Struct, frozen=True):
    """So many cases of the group `label` are counted in the figures of the group `into`."""

    column: str
    label: str
    into: str
    cases: int


def folded_in(folds: Iterable[Fold]) -> Counter[GroupKey]:
    """The cases of other groups that each group holds. The pool of rare values is made of such."""
    cases = Counter[GroupKey]()
    for fold in (fold for fold in folds if fold.into != RARE):
        cases[group_key({fold.column: fold.into})] += fold.cases
    return cases
