"""How much less evidence there is when cases come in clusters."""

from typing import NamedTuple

import numpy as np

from report_gen.stats.arrays import Floats

FEWEST_CLUSTERS = 10


class Clustering(NamedTuple):
    """One entry per group."""

    observed: Floats
    """The variance with clusters over that without; NaN where there is no variance."""
    size: Floats
    """The size of the cluster that a typical case is in."""
    clusters: Floats

    def correlation(self) -> float:
        """Pooled over the groups, since one group's own few clusters are a noisy guide."""
        known = np.isfinite(self.observed) & np.isfinite(self.size)
        room = float(np.sum(self.size[known] - 1))
        if room < 1e-9:
            return 1.0
        return float(np.clip(np.sum(self.observed[known] - 1) / room, 0, 1))

    def design_effect(self, correlation: float | None = None) -> Floats:
        """What to divide the counts by."""
        pooled = self.correlation() if correlation is None else correlation
        assumed = np.where(self.clusters < FEWEST_CLUSTERS, 1.0, pooled)
        effect: Floats = np.fmax(1, np.fmax(self.observed, 1 + assumed * (self.size - 1)))
        return effect
