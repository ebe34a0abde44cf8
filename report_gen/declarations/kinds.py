"""What a declaration says of a metric or a check."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, NewType, Protocol

Task = Literal["binary", "multiclass", "regression"]
ScoreKind = Literal["decision", "score", "probability", "class", "class-probability", "amount"]
"""What the model gives for a case. Within a task, each kind offers all that those before it do."""

Unit = Literal["count", "share", "points", "decimal", "score", "money", "amount", "percent"]
"""`points` is a difference of shares; `amount` is in the outcome's own units, and `percent` is
an amount over another."""
Nature = Literal["fault", "limit", "trade-off", "change", "unexplained"]
Family = Literal["main", "fine"]
"""Tests that share one part of the report's 5% of false alarms."""

Message = NewType("Message", str)
"""English text that is translated where it is shown. `Message("...")` puts it in the catalogue."""

KINDS: dict[Task, tuple[ScoreKind, ...]] = {
    "binary": ("decision", "score", "probability"),
    "multiclass": ("class", "class-probability"),
    "regression": ("amount",),
}

SHARE, SIGNED_SHARE = (0.0, 1.0), (-1.0, 1.0)
NOT_NEGATIVE, UNBOUNDED = (0.0, math.inf), (-math.inf, math.inf)
_BOUNDS = {"count": NOT_NEGATIVE, "share": SHARE, "points": SIGNED_SHARE}


def task_of(kind: ScoreKind) -> Task:
    return next(task for task, kinds in KINDS.items() if kind in kinds)


def offered_by(kind: ScoreKind) -> tuple[ScoreKind, ...]:
    """The kinds that a score of this kind can stand in for, itself among them."""
    kinds = KINDS[task_of(kind)]
    return kinds[: kinds.index(kind) + 1]


class Floors(Protocol):
    """The user's `[sizes]`."""

    @property
    def auc(self) -> float: ...
    @property
    def rate(self) -> float: ...
    @property
    def relative(self) -> float: ...
    @property
    def stability_index(self) -> float: ...


SizeThatMatters = Callable[[Floors, float, float], float]
"""The smallest gap that counts, from the user's sizes and the gap's value and reference."""


RAREST = 0.001
"""A rate nearer to 0 or 1 is sized as this one, or any difference from it would matter."""


def gap_in_rate(sizes: Floors, value: float, reference: float) -> float:
    """A fixed number of points, or fewer where the reference rate is near 0 or 1."""
    return min(sizes.rate, sizes.relative * max(min(reference, 1 - reference), RAREST))


def gap_in_risk(sizes: Floors, value: float, reference: float) -> float:
    """As for a rate, but in proportion however rare the outcome is."""
    return min(sizes.rate, sizes.relative * (min(reference, 1 - reference) or RAREST))


def gap_in_auc(sizes: Floors, value: float, reference: float) -> float:
    return sizes.auc


class Metric(NamedTuple):
    """A figure that an audit can hold."""

    name: Message
    """In the owner's words."""
    unit: Unit
    needs: ScoreKind | None = None
    """The least that the model must give. None: it exists for any kind of outcome."""
    better: Literal["higher", "lower", "zero"] | None = None
    technical: Message = Message("")
    """The field's own name, where it differs."""
    limits: tuple[float, float] | None = None
    """Its bounds, where they are not those of its unit."""
    size_that_matters: SizeThatMatters | None = None
    """Required of a metric that a check tests."""
    ruled_in: str | None = None
    """The analysis that an approval rule reads it from. None: no rule can name it."""
    also: tuple[ScoreKind, ...] = ()
    """The least that a model of another task must give to have it too."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.limits or _BOUNDS.get(self.unit, UNBOUNDED)

    def applies_to(self, kind: ScoreKind) -> bool:
        return self.needs is None or not {self.needs, *self.also}.isdisjoint(offered_by(kind))


class Check(NamedTuple):
    """A test whose answers are findings. Its key is the finding's code."""

    name: Message
    """What it flags, in the owner's words."""
    metric: str
    """The metric that it tests, or the first of several."""
    question: str
    """The question whose section tells its findings."""
    nature: Nature
    """What a flagged finding is, where no other cause explains it."""
    family: Family = "main"
    """A finding on a combination of columns is always in the `fine` family."""
    followed: bool = True
    """Whether a finding is followed from month to month."""
