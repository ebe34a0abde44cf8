"""A figure is a value with its range, or the reason why there is none."""

from collections.abc import Iterable, Mapping

import msgspec

Group = dict[str, str]
GroupKey = frozenset[tuple[str, str]]
At = dict[str, str | int]

FEWEST_SHOWN = 5
"""A smaller group shows its size and nothing else, as its figures would expose single cases."""
BINS = 10
"""The most that the `calibration` analysis cuts the scores into."""


class _Figure(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, tag_field="kind"):
    analysis: str
    group: Group
    at: At
    metric: str


class Estimate(_Figure, frozen=True, tag="estimate"):
    """`n` is the figure's own denominator. One that only describes these cases has no range."""

    value: int | float
    low: float | None
    high: float | None
    n: int


class Unavailable(_Figure, frozen=True, tag="unavailable"):
    value: None
    reason: str


Figure = Estimate | Unavailable


class FigureIndex:
    """Looks figures up by analysis, metric, group and `at`."""

    def __init__(self, figures: Iterable[Figure]) -> None:
        self._by_place: dict[object, dict[str, Figure]] = {}
        for figure in figures:
            place = _place(figure.analysis, figure.group, figure.at)
            self._by_place.setdefault(place, {})[figure.metric] = figure

    def row(
        self, group: Group | None = None, analysis: str = "performance", at: At | None = None
    ) -> Mapping[str, Figure]:
        """Every metric of one group, by name."""
        return self._by_place.get(_place(analysis, group or {}, at or {}), {})

    def estimate(
        self,
        metric: str,
        group: Group | None = None,
        analysis: str = "performance",
        at: At | None = None,
    ) -> Estimate | None:
        figure = self.row(group, analysis, at).get(metric)
        return figure if isinstance(figure, Estimate) else None


def columns_of(groups: Iterable[Group]) -> list[str]:
    """The columns that define these groups, each once."""
    return list(dict.fromkeys(name for group in groups for name in group))


def group_key(group: Group) -> GroupKey:
    """A group as a hashable key. A pair is the same whichever column comes first."""
    return frozenset(group.items())


def distinct_groups(groups: Iterable[Group]) -> list[Group]:
    return list({group_key(group): group for group in groups}.values())


def _place(analysis: str, group: Group, at: At) -> object:
    return analysis, group_key(group), frozenset(at.items())
