"""Why the flagged findings are there, and the correction that would mend the scores."""

from typing import Literal

import msgspec

from report_gen.declarations.kinds import Nature
from report_gen.results.figures import At, Group, columns_of
from report_gen.results.record import Record

Direction = Literal[
    "too_high", "too_low", "too_sure", "too_timid", "uneven", "ranking", "imprecise"
]
"""How a fault's scores are wrong.

- `too_high`, `too_low`: they overstate or understate the outcome.
- `too_sure`, `too_timid`: outcomes vary less, or more, than the scores do.
- `uneven`: they are off in some score bins, in no one direction.
- `ranking`: they order the cases worse than they themselves imply.
- `imprecise`: a regression's errors are larger than at like estimates elsewhere.
"""


class FindingKey(msgspec.Struct, frozen=True, omit_defaults=True):
    """Names one finding of the audit."""

    code: str
    group: Group
    at: At = {}


class Band(msgspec.Struct, frozen=True):
    """Some of a fault's cases, with like scores: what the scores say, and what happened."""

    cases: int
    expected: float
    observed: float
    low: float
    high: float


class Cause(Record, frozen=True, kw_only=True):
    """One fact behind one or more flagged findings.

    The first of `explains` is the finding that tells it best, and has the same `code`.
    """

    nature: Nature
    code: str
    group: Group
    explains: tuple[FindingKey, ...]
    protected: bool = False
    """It is, or explains, a gap on a protected column."""
    direction: Direction | None = None
    """Of a fault, where it is known."""
    bands: tuple[Band, ...] = ()
    """Of a fitted fault: its cases from the lowest scores to the highest."""


class Term(msgspec.Struct, frozen=True):
    """Adds `level + slope * x` for the cases of a group; for all cases, where it is empty."""

    group: Group
    level: float
    slope: float = 0.0
    levels: dict[str, float] = {}
    """For several classes, the level of each class that has one."""


class Correction(msgspec.Struct, frozen=True, kw_only=True):
    """The fitted terms of the faults. For a yes/no outcome, the corrected log-odds are:

        probabilities: x + curve(x) + terms, where x = logit(clip(score, floor, 1 - floor))
        rankings:          curve(x) + terms, where x = the score, turned so that higher means yes

    A regression's corrected estimate is x + curve(x) + terms, where x is the estimate.

    The curve runs straight from knot to knot, is flat beyond them, and is 0 where it has none.
    A term may be too small to be a cause, or belong to a group whose own scores are right.

    For several classes, each class gets x + terms, where x = log(max(its probability, floor)).
    The corrected probabilities are the softmax of those.
    """

    floor: float | None = None
    """None for a ranking. Of a regression: no corrected estimate lies below it."""
    knots: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The group columns that it needs."""
        return columns_of(term.group for term in self.terms)
