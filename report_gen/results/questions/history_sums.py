"""A period reduced to the sums that later periods are compared with."""

import msgspec

from report_gen.results.figures import Group

NamedSums = dict[str, float]

_FORMAT_1_MEAN = "total", "squares", "n", "design_effect", "clusters"
_FORMAT_1_AUC = "positives", "negatives", "auc", "variance", "design_effect", "inflation"


class GroupSums(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One group in one period. Under five cases it holds only its size."""

    group: Group
    cases: int
    """The audited cases, unweighted."""
    sums: dict[str, NamedSums | tuple[float, ...]] = {}
    """By metric, the sums that its formula names. Read them with `of`: format 1 had lists."""
    bins: tuple[int | float, ...] = ()
    """Scored cases below, between and above the period's `edges`. Weights set their shares."""
    bins_design: float = 1.0
    mass: float | None = None
    """The sum of the cases' weights, where they have any."""
    folded_in: int = 0
    """How many of its cases belong to other groups, and are counted here to stay private."""

    def of(self, metric: str) -> NamedSums:
        stored = self.sums.get(metric, {})
        if isinstance(stored, tuple):
            return dict(
                zip(_FORMAT_1_AUC if metric == "auc" else _FORMAT_1_MEAN, stored, strict=True)
            )
        return stored


class InputSums(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one column's values are spread. Counts are of cases, and weights set their shares."""

    column: str
    blank: float
    edges: tuple[float, ...] = ()
    bins: tuple[float, ...] = ()
    """Of a numeric column: the cases below, between and above its deciles, the `edges`."""
    buckets: dict[int, float] = {}
    """Of any other column: the cases by a short hash of their value, so that no text is stored."""
    coarse: bool = False
    """It has so many values that they share a few buckets."""


class CalibrationCurve(msgspec.Struct, frozen=True):
    """The share of positives in fine bins of the score, where higher means yes."""

    scores: tuple[float, ...]
    rates: tuple[float, ...]
    cases: tuple[float, ...]
    """Divided by the design effect."""


class PeriodSums(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that a comparison needs of a period or a sample, from a table or from a stored run."""

    groups: tuple[GroupSums, ...]
    """All cases come first."""
    edges: tuple[float, ...] = ()
    """The period's own deciles of the score, where higher means yes. A small period has none."""
    cluster_size: float = 1.0
    """The design effect of a value that is the same throughout a cluster, weights included."""
    inputs: tuple[InputSums, ...] = ()
    curve: CalibrationCurve | None = None
    sketch: str = ""
    """A MinHash of the values of --cluster or --id, which tells how many come back."""

    @property
    def cases(self) -> int:
        return self.groups[0].cases

    @property
    def has_outcomes(self) -> bool:
        return bool(self.groups[0].sums)

    @property
    def columns(self) -> set[str]:
        return {column for sums in self.groups for column in sums.group}
