"""Which sums follow from other sums? Linear algebra on sets of atoms.

A set's sum follows by addition and subtraction from the published sums just when its indicator
vector lies in the span of theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from report_gen.stats.arrays import Flags, Floats, Ints, sum_by

_NOISE = 1e-6


@dataclass(frozen=True)
class Sets:
    """Several partitions of the same atoms. In partition p, atom a is in set `ids[p, a]`."""

    ids: Ints
    count: int

    def totals(self, per_atom: Floats) -> Floats:
        return sum_by(self.ids.ravel(), np.tile(per_atom, len(self.ids)), self.count)

    def over(self, atoms: Ints) -> "Sets":
        return Sets(self.ids[:, atoms], self.count)

    def overlaps(self, atoms: Flags) -> Floats:
        """How many of these atoms each set holds."""
        return np.bincount(self.ids[:, atoms].ravel(), minlength=self.count).astype(float)


def determined(sets: Sets, published: Flags, secrets: Sets, most_steps: int = 20_000) -> Flags:
    """Which of `secrets` have a sum that the `published` sets give away.

    A random change to the atoms is projected, by conjugate gradients, onto the changes that leave
    every published sum as it is. A secret that this does not move is determined. So are all, where
    the projection does not settle: the sums then all but determine every atom.
    """
    from scipy.sparse import csc_array  # slow to load, and only tiny groups need it

    partitions, atoms = sets.ids.shape
    entries = np.ones(sets.ids.size), sets.ids.T.ravel(), np.arange(atoms + 1) * partitions
    sums = csc_array(entries, (sets.count, atoms)).tocsr()[np.flatnonzero(published)]
    change: Floats = np.random.default_rng(0).standard_normal(int(atoms))
    scale = 1 / np.maximum(sums.sum(axis=1), 1)
    direction, before = np.zeros(len(scale)), 1.0
    for _ in range(most_steps):
        moved = np.asarray(sums @ change)
        if (now := float(moved @ (scale * moved))) < _NOISE**3:
            unmoved: Flags = np.abs(secrets.totals(change)) < _NOISE
            return unmoved
        direction = scale * moved + now / before * direction
        step, before = sums.T @ direction, now
        change -= now / (step @ step) * step
    return np.ones(secrets.count, bool)


def to_withhold(
    sets: Sets, forced: Sequence[int], wanted: Sequence[int], secrets: Sets, guarded: Ints
) -> list[int]:
    """Publishes `forced`, then each of `wanted` in turn unless that gives a guarded secret away.

    This is a Cholesky factorisation of the sets' overlaps that leaves some pivots out. A secret
    that `forced` already gives away cannot be kept, and is passed over.
    """
    order = np.array([*forced, *wanted], int)
    every = np.ones(sets.ids.shape[1], bool)
    # The squared distance of each set, then of each secret, from the span of those published.
    distance = np.append(sets.overlaps(every)[order], secrets.overlaps(every)[guarded])
    factor, rank, withheld = np.empty((len(order), len(distance))), 0, []
    for turn, candidate in enumerate(order.tolist()):
        if distance[turn] < _NOISE:
            continue
        atoms = (sets.ids == candidate).any(axis=0)
        overlaps = np.append(sets.overlaps(atoms)[order], secrets.overlaps(atoms)[guarded])
        factor[rank] = (overlaps - factor[:rank, turn] @ factor[:rank]) / np.sqrt(distance[turn])
        after = distance - factor[rank] ** 2
        given_away = ((after < _NOISE) & (distance >= _NOISE))[len(order) :]
        if turn >= len(forced) and given_away.any():
            withheld.append(candidate)
        else:
            distance, rank = after, rank + 1
    return withheld
