"""Prices a remedy by each case's loss, such as its absolute error, against today's."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.core.split_half import AnyCases
from report_gen.analyses.remedies.choosing import PairedGain, Trial, paired
from report_gen.analyses.remedies.dealt import Dealt, widens
from report_gen.analyses.remedies.folds import Folds
from report_gen.declarations import METRICS
from report_gen.results import Audit, Group
from report_gen.results.questions.remedies import Effect, Remedy
from report_gen.stats.arrays import Floats


class Loss(NamedTuple):
    today: Floats
    """Of each audited row."""
    metric: str
    """The audit's figure that is the mean loss or, where higher is better, one less that."""
    currency: str
    """The metric of a gain."""
    total: bool = False
    """A gain is the sum over the cases, and not their mean."""
    gap: tuple[str, Floats] | None = None
    """Where groups are compared by another metric: that, and what divides each row's loss."""


class LossBench(Dealt[AnyCases]):
    def __init__(self, audited: AnyCases, folds: Folds[AnyCases], audit: Audit, loss: Loss) -> None:
        super().__init__(audited, folds, audit)
        self._loss, self.today = loss, loss.today.take(folds.rows).astype(float)

    def gain(self, loss: Floats) -> PairedGain:
        return paired(self.cases, self._loss.currency, self.today - loss, total=self._loss.total)

    def trial(self, remedy: Remedy, loss: Floats, columns: Iterable[str] = ()) -> Trial:
        """Prices a remedy by each row's loss under it.

        `loss` is of the dealt rows. With its effects overall, on the protected groups and on those
        of these `columns`.
        """
        change = loss - self.today
        sign = -1 if METRICS[self._loss.metric].better == "higher" else 1
        effects = self.effects(self._loss.metric, sign * change, columns)
        remedy = replace(remedy, effects=(*effects, *remedy.effects), widens=self._widened(change))
        return Trial(remedy, self.gain(loss))

    def effects(self, metric: str, change: Floats, columns: Iterable[str] = ()) -> Iterator[Effect]:
        """A metric before and after, overall and by group.

        `before` is the audit's own figure, so a group that has none gets no effect.
        """
        least, most = METRICS[metric].bounds
        for tallies in map(self.tallies, dict.fromkeys(("", *columns, *self.protected))):
            moves = tallies.mean_of(change).value.tolist()
            for group, move in zip(tallies.grouping.groups, moves, strict=True):
                if (known := self.figures.estimate(metric, group)) and np.isfinite(move):
                    after = min(max(known.value + move, least), most)
                    yield Effect(group, metric, known.value, after)

    def own_model(self, losses: Mapping[str, Floats]) -> Trial | None:
        """The group whose own model gains most. `losses` are as `with_own_models` takes them."""
        tried = []
        for group, rows, own in self.with_own_models(losses):
            loss = self.today.copy()
            loss[rows] = own
            tried.append((self.gain(loss).value, group, loss))
        if not tried:
            return None
        _, group, loss = max(tried, key=lambda each: each[0])
        trial = self.trial(Remedy(key="own-model", groups=(group,)), loss, group)
        return trial._replace(best_of=len(tried))

    def _widened(self, change: Floats) -> tuple[Group, ...]:
        metric, today = self._loss.metric, self.today
        if self._loss.gap:
            metric, scale = self._loss.gap[0], self._loss.gap[1].take(self.folds.rows)
            today, change = today / scale, change / scale
        size = METRICS[metric].size_that_matters
        assert size is not None
        size_at, every = partial(size, self.settings.sizes, 0), self.of_protected
        tests = sum(len(tallies.grouping) for tallies in every)
        return tuple(
            t.grouping.groups[place]
            for t in every
            for place in np.flatnonzero(widens(t, t.sums(today), t.sums(change), 1, size_at, tests))
        )
