"""Which sums follow from other sums? Linear algebra on sets of atoms.

A set's sum follows by addition and subtraction from the published sums just when its indicator
vector lies in the span of theirs. SciPy is imported on use, as only tiny groups need it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints

Sets: TypeAlias = Any
"""A sparse array with a row for each set, and a 1 in the column of each of its atoms."""

Implied: TypeAlias = Callable[[Flags], Sets]
"""From which sets are published, others that follow from them, and speed up the projection."""

_NOISE = 1e-6
_BEYOND_ERROR = 1000
"""A sum has moved when its change is so many times the error that is left in the projection."""
_QUICKER_THAN_A_TEST = 100
_AT_ONCE = 500, 1500, 3000
"""Sets in one factorisation, whose time grows with the cube of this. The fewest are tried first."""
_SETS_PER_ATOM = 4
"""With more, the atoms that fit into a factorisation are all determined among themselves."""
_MOST_SECRETS = 1000
_WORK, _FEWEST_STEPS, _MOST_STEPS = 10**9, 1000, 4000


def sets_of(partitions: Iterable[Ints], atoms: int) -> Sets:
    """The sets of several partitions of the same atoms, in order. An atom with -1 is in none."""
    from scipy.sparse import csr_array

    partitions = [np.full(atoms, -1), *partitions]
    members = [np.flatnonzero(cells >= 0) for cells in partitions]
    starts = np.cumsum([0, *(int(cells.max()) + 1 for cells in partitions)])
    rows = [c[m] + start for c, m, start in zip(partitions, members, starts, strict=False)]
    places = tuple(np.concatenate(each, dtype=np.int32) for each in (rows, members))
    return csr_array((np.ones(len(places[0])), places), (starts[-1], atoms))


def stacked(*sets: Sets) -> Sets:
    """All the sets, which are of the same atoms."""
    from scipy.sparse import vstack

    return vstack(sets, "csr")


def determined(known: Sets, secrets: Sets) -> Flags:
    """Which secrets follow from the known sums. All do, where that cannot be settled."""
    change = _unseen_change(known, secrets)
    return np.ones(secrets.shape[0], bool) if change is None else _unmoved(secrets, change)


def admitted(
    known: Sets, wanted: Sets, secrets: Sets, homes: Ints, implied: Implied | None = None
) -> Flags:
    """Which of `wanted` can be published beside `known`. Earlier ones have the stronger claim.

    A secret that `known` already gives away cannot be kept, and is passed over. A large problem is
    solved among some atoms at a time: those of the same `homes`, which are numbered from the
    smallest. What is safe among some atoms is safe among all.
    """
    kept = np.ones(wanted.shape[0], bool)
    if not (len(kept) and secrets.shape[0]):
        return kept
    if known.shape[0] + len(kept) <= _QUICKER_THAN_A_TEST and secrets.shape[0] <= _MOST_SECRETS:
        return _in_turn(known, wanted, secrets)[0]
    free = np.ones(len(homes), bool)
    if (change := _unseen_change(known)) is not None:
        secrets, free = secrets[~_unmoved(secrets, change)], np.abs(change) > _NOISE / _BEYOND_ERROR
    if not free.all():
        known, wanted, secrets = (sets[:, free] for sets in (known, wanted, secrets))
    # Keeping the simplest secrets often keeps their unions too.
    secrets = secrets[np.argsort(np.diff(secrets.indptr), kind="stable")]
    while kept.any() and secrets.shape[0]:
        more = [implied(kept)[:, free]] if implied else []
        if (change := _unseen_change(stacked(known, wanted[kept], *more), secrets)) is not None:
            secrets = secrets[_unmoved(secrets, change)]
        elif known.shape[0] + kept.sum() > _AT_ONCE[-1]:
            kept[np.flatnonzero(kept)[kept.sum() * 2 // 3 :]] = False
            continue
        if secrets.shape[0]:
            secrets = secrets[_withhold(known, wanted, kept, secrets, homes[free])]
    return kept


def _withhold(known: Sets, wanted: Sets, kept: Flags, exposed: Sets, homes: Ints) -> Flags:
    """Takes some sets out of `kept`. Returns the secrets that must be tested again."""
    turns, again = np.flatnonzero(kept), np.ones(exposed.shape[0], bool)
    every = stacked(known, wanted[turns])
    atoms = np.lexsort((homes, ~np.isin(homes, homes[exposed.indices])))
    first_atoms = _first_columns(every[:, atoms])
    for most in _AT_ONCE:
        reach = np.sort(np.append(first_atoms, [len(atoms)] * (most + 1)))[most]
        near = atoms[: max(reach, 1)]
        if len(near) < len(atoms) and len(near) * _SETS_PER_ATOM < most:
            continue
        fixed, tried = np.split(first_atoms < len(near), [known.shape[0]])
        secrets = np.flatnonzero(np.diff(exposed[:, near].indptr))[:_MOST_SECRETS]
        stay, is_safe = _in_turn(
            known[fixed][:, near], wanted[turns[tried]][:, near], exposed[secrets][:, near]
        )
        kept[turns[tried][~stay]] = False
        if not stay.all():
            return again
        if is_safe.any():
            again[secrets[is_safe]] = False
            return again
        if len(near) == len(atoms):
            break
    # No way out nearby, so the weakest claims give way: of those that hold the secrets, if any do.
    holding = turns[wanted[turns] @ exposed.sum(axis=0) > 0]
    turns = holding if len(holding) else turns
    kept[turns[len(turns) * 7 // 8 :]] = False
    return again


def _first_columns(sets: Sets) -> Ints:
    """Each set's first atom, or one past the last for an empty set."""
    first, filled = np.full(sets.shape[0], sets.shape[1]), np.diff(sets.indptr) > 0
    first[filled] = np.minimum.reduceat(sets.indices, sets.indptr[:-1][filled])
    return first


def _unmoved(sets: Sets, change: Floats) -> Flags:
    return np.asarray(np.abs(sets @ change) < _NOISE)


def _unseen_change(known: Sets, secrets: Sets | None = None) -> Floats | None:
    """A random change to the atoms that leaves every known sum as it is.

    It is projected by conjugate gradients, which may stop as soon as all `secrets` have surely
    moved. None where they do not settle: the sums then all but determine every atom.
    """
    change: Floats = np.random.default_rng(0).standard_normal(known.shape[1])
    scale, transposed = 1 / np.maximum(np.diff(known.indptr), 1), known.T
    direction, before = np.zeros(len(scale)), 1.0
    for turn in range(np.clip(_WORK // max(known.nnz, 1), _FEWEST_STEPS, _MOST_STEPS)):
        moved = known @ change
        now = float(moved @ (scale * moved))
        if (error := np.sqrt(now)) < _NOISE / _BEYOND_ERROR:
            return change
        is_close = turn % 10 == 0 and error < _NOISE
        if (
            is_close
            and secrets is not None
            and np.abs(secrets @ change).min() > error * _BEYOND_ERROR
        ):
            return change
        direction = scale * moved + now / before * direction
        step, before = transposed @ direction, now
        change -= now / (step @ step) * step
    return None


def _in_turn(known: Sets, wanted: Sets, secrets: Sets) -> tuple[Flags, Flags]:
    """Publishes each of `wanted` unless that gives a secret away. Returns those that are published,
    and the secrets that are kept.

    This is a Cholesky factorisation of the sets' overlaps that leaves some pivots out.
    """
    from scipy.linalg import lapack, solve_triangular

    size, rest = wanted.shape[0], stacked(wanted, secrets)
    overlaps = (stacked(known, wanted) @ stacked(known, rest).T).toarray()
    upper, lower = np.split(overlaps, [start := known.shape[0]])
    triangle, pivots, rank, _ = lapack.dpstrf(upper[:, :start], tol=_NOISE, lower=True)
    explained = solve_triangular(
        triangle[:rank, :rank], upper[pivots[:rank] - 1, start:], lower=True, check_finite=False
    )
    overlaps = lower[:, start:] - explained[:, :size].T @ explained
    # The squared distance of each set, then of each secret, from the span of those published.
    distance = np.diff(rest.indptr) - (explained**2).sum(axis=0)
    is_safe = distance[size:] >= _NOISE
    factor, rank, kept = np.empty_like(overlaps), 0, np.ones(size, bool)
    for turn in range(size):
        if distance[turn] < _NOISE:
            continue
        row = (overlaps[turn] - factor[:rank, turn] @ factor[:rank]) / np.sqrt(distance[turn])
        after = distance - row**2
        if (is_safe & (after[size:] < _NOISE)).any():
            kept[turn] = False
        else:
            factor[rank], distance, rank = row, after, rank + 1
    return kept, is_safe
