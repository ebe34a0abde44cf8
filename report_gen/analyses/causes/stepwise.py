"""Forward selection of faults, for any kind of outcome.

The caller supplies score tests given the terms fitted so far. The strongest that survives the
correction and matters is fitted, and the rest are tested again.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from report_gen.results.findings import FAULT_LEVEL
from report_gen.stats.arrays import Flags, Floats

MOST_STEPS = 12
OVERALL_Z = 3.2
"""Once an overall term is fitted, this tells which of its parts is beyond chance."""
_BEYOND_DOUBT = 12.0
"""A margin in log p: about z = 6."""
_FEWEST_SCATTERED, _MOST_SCATTERED = 4, 0.6
"""Faults are scattered over a column where from so many to this share of its groups seem off."""
_SEVERAL = 3
_OWN_FAULT, _WORSE = 6.0, 2.0
"""In z²: the most that one group adds to its column's misfit, and a rise in that which counts."""


class Place(NamedTuple):
    """Group `code` of the caller's grouping number `grouping`."""

    grouping: int
    code: int


ALL = Place(0, 0)
"""All cases. A term here, or at a negative grouping, is fitted even where it is too small to
matter: otherwise the riskiest group would take the blame for it."""


def groups_among(places: Sequence[Place]) -> tuple[Place, ...]:
    """The places that are groups, without the terms for all cases."""
    return tuple(place for place in places if place.grouping > ALL.grouping)


class Tests(NamedTuple):
    """One kind of term, tested in every group of a grouping."""

    grouping: int
    family: str
    """Tests of one family share its part of the false alarms equally."""
    z: Floats
    """NaN where the group cannot be tested, or is fitted already."""
    matters: Flags
    gain: Floats | None = None
    """How much better each term would fit. It ranks those that are far beyond doubt, for a kind of
    outcome whose z stops growing with a gross fault."""


Tester = Callable[[tuple[Place, ...]], Sequence[Tests]]
"""Gives the tests, with terms fitted at these places."""


class Step(NamedTuple):
    place: Place
    p: dict[str, float]
    """By family: those of its tests that stand and matter, given all the other steps."""


class _Candidate(NamedTuple):
    place: Place
    family: str
    p: float
    margin: float
    """By how much its log p clears its family's bar."""
    matters: bool
    gain: float | None


def one_at_a_time(test: Tester, shares: Mapping[str, float]) -> list[Step]:
    """The places to fit, strongest first. `shares` divides `FAULT_LEVEL` among the families."""
    selection = _Selection(cache(test), shares)
    fitted = selection.starting_with(())
    # An overall first step can leave every sound group needing a term, and the faulty one none.
    if _SEVERAL <= len(fitted) < MOST_STEPS and (group := selection.worst_group()) not in fitted:
        fitted = min(selection.starting_with((group,) if group else ()), fitted, key=len)
    return [selection.given_the_others(place, fitted) or Step(place, {}) for place in fitted]


class _Selection:
    def __init__(self, test: Tester, shares: Mapping[str, float]) -> None:
        counts: Counter[str] = Counter()
        for tests in test(()):
            counts[tests.family] += int(np.isfinite(tests.z).sum())
        self._test = test
        self._bars = {f: math.log(FAULT_LEVEL * s / max(counts[f], 1)) for f, s in shares.items()}
        self._scattered = _scattered(test(()), self._bars)
        self._pairs = {tests.grouping for tests in test(()) if tests.family.startswith("pair")}

    def starting_with(self, fitted: tuple[Place, ...]) -> tuple[Place, ...]:
        fitted = self._extended(fitted)
        for place in fitted:  # an early step may only have stood in for later ones
            others = tuple(other for other in fitted if other != place)
            stands = self.given_the_others(place, fitted) or self._is_taken_apart(place, others)
            if not (stands and self._may_join(others, place)):
                fitted = others
        return self._extended(fitted)

    def worst_group(self) -> Place | None:
        """The group of one column whose test is the strongest, before anything is fitted."""
        places = groups_among([candidate.place for candidate in self._strongest_first(())])
        return next((place for place in places if place.grouping not in self._pairs), None)

    def given_the_others(self, place: Place, fitted: tuple[Place, ...]) -> Step | None:
        others = tuple(other for other in fitted if other != place)
        own = [c for c in _passing(self._test(others), self._bars) if c.place == place]
        return Step(place, {c.family: c.p for c in own if c.matters}) if own else None

    def _strongest_first(self, fitted: tuple[Place, ...]) -> list[_Candidate]:
        return sorted(_passing(self._test(fitted), self._bars), key=_strength, reverse=True)

    def _extended(self, fitted: tuple[Place, ...]) -> tuple[Place, ...]:
        while len(fitted) < MOST_STEPS:
            places = (c.place for c in self._strongest_first(fitted) if c.place not in fitted)
            if (place := next((p for p in places if self._may_join(fitted, p)), None)) is None:
                break
            fitted += (place,)
        return fitted

    def _may_join(self, fitted: tuple[Place, ...], place: Place) -> bool:
        """Not a term that only averages scattered faults, and so wrongs the groups between them."""
        return all(
            _misfit_added(self._test(fitted), self._test((*fitted, place)), number) <= _WORSE
            for number in self._scattered
            if number != place.grouping
        )

    def _is_taken_apart(self, place: Place, others: tuple[Place, ...]) -> bool:
        """Whether a group would stand but for several combinations. It is the simpler account."""
        plain = tuple(other for other in others if other.grouping not in self._pairs)
        if place.grouping in self._pairs or len(others) - len(plain) < _SEVERAL:
            return False
        return self.given_the_others(place, plain) is not None


def _scattered(tested: Sequence[Tests], bars: Mapping[str, float]) -> list[int]:
    """The columns in which several groups seem to be at fault, and many do not."""
    sizes = {t.grouping: len(t.z) for t in tested if not t.family.startswith("pair")}
    off = Counter(number for number, _ in {c.place for c in _passing(tested, bars)})
    return [n for n, size in sizes.items() if _FEWEST_SCATTERED <= off[n] <= _MOST_SCATTERED * size]


def _misfit_added(before: Sequence[Tests], after: Sequence[Tests], grouping: int) -> float:
    """The rise in a column's sum of z². A group far off counts no more than its own term."""
    without, with_it = (
        np.square([t.z for t in tested if t.grouping == grouping]).clip(max=_OWN_FAULT)
        for tested in (before, after)
    )
    return float(np.nansum(with_it - without))


def _strength(candidate: _Candidate) -> tuple[float, float]:
    """The sort key of candidates, rounded so that the order of the rows cannot break a tie."""
    if candidate.gain is None:
        return round(candidate.margin, 6), 0
    return round(min(candidate.margin, _BEYOND_DOUBT), 6), float(f"{candidate.gain:.9g}")


def _passing(tested: Sequence[Tests], bars: Mapping[str, float]) -> Iterator[_Candidate]:
    for tests in tested:
        log_p = math.log(2) + log_ndtr(-np.abs(np.nan_to_num(tests.z)))
        margin = bars[tests.family] - log_p
        passes = (margin >= 0) & (tests.matters | (tests.grouping <= ALL.grouping))
        for code in np.flatnonzero(passes).tolist():
            place, p = Place(tests.grouping, code), math.exp(log_p[code])
            matters, gain = (
                bool(tests.matters[code]),
                None if tests.gain is None else tests.gain[code],
            )
            yield _Candidate(place, tests.family, p, float(margin[code]), matters, gain)
