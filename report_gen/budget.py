"""`--top`: only so many cases get a yes, in each month where there are months."""

import math

import numpy as np
from msgspec.structs import replace

from report_gen.cases import Column, Rows
from report_gen.declarations import ScoreKind
from report_gen.errors import DataError, SettingsError
from report_gen.results import Scoring
from report_gen.results.ledger import BLANK
from report_gen.results.questions.cutoffs import Budget
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints, sum_where
from report_gen.stats.cutoffs import first_left_out, shortest_above

_MOST_UNUSED = 0.1
_MOST_NAMED = 9


def within_budget(rows: Rows, kind: ScoreKind, settings: Settings) -> Scoring:
    """The scoring of an audit with `--top`, whose threshold is the one that these rows imply."""
    assert settings.top is not None
    if kind == "decision" or rows.score is None:
        raise SettingsError("--top needs scores to rank the cases by, and these are only 0 and 1.")
    scoring = Scoring(kind, None, settings.lower_is_positive, top=settings.top)
    ranked = scoring.sign * rows.score, rows.mass, rows.month, Budget.parse(settings.top)
    yes = pick_top(*ranked)
    check_budget(*ranked, yes)
    if yes.all() or not yes.any():
        raise SettingsError(
            f"--top {settings.top} gives all {int(rows.count.sum()):,} cases the same answer. "
            f"Give a {'smaller' if yes.any() else 'larger'} budget."
        )
    return replace(scoring, threshold=scoring.sign * _cutoff_of(*ranked[:2], yes))


def top_rows(rows: Rows, scoring: Scoring) -> Flags:
    """`pick_top`, for rows whose scores are as the user wrote them."""
    assert rows.score is not None and scoring.top is not None
    return pick_top(scoring.sign * rows.score, rows.mass, rows.month, Budget.parse(scoring.top))


def pick_top(score: Floats, mass: Floats | Ints, month: Column | None, budget: Budget) -> Flags:
    """Which rows get a yes, where a higher score is better. Ties at the last place get none."""
    yes = np.zeros(len(score), bool)
    for rows in _months(month):
        part = score[rows]
        yes[rows] = part > first_left_out(part, mass[rows], _limit(budget, mass[rows]))
    return yes


def budget_needed(
    score: Floats, mass: Floats | Ints, month: Column | None
) -> tuple[Floats, Floats]:
    """For sorted scores, the smallest budget that reaches each row: in cases, and as a share."""
    cases, shares = np.empty(len(score)), np.empty(len(score))
    for rows in _months(month):
        part, below = score[rows], np.cumsum(mass[rows], dtype=float)
        total = below[-1]
        below -= mass[rows]
        below[1:][part[1:] == part[:-1]] = 0
        cases[rows] = total - np.maximum.accumulate(below)
        shares[rows] = cases[rows] / total
    return cases, shares


def check_budget(
    score: Floats, mass: Floats | Ints, month: Column | None, budget: Budget, yes: Flags
) -> None:
    """Refuses a budget that belongs to no month, or of which ties leave over a tenth unused."""
    months = _months(month)
    has_blank = month is not None and budget.cases and len(months) > 1 and BLANK in month.labels
    if month and has_blank and (undated := np.sum(month.codes == month.labels.index(BLANK))):
        raise DataError(
            f"--top {budget.cases} is for each month, and {undated:,} rows have no date in "
            f"{month.name!r}. Give them one, or give --top as a share, such as 10%."
        )
    allowed = np.array([min(_limit(budget, mass[rows]), mass[rows].sum()) for rows in months])
    unused = allowed - [sum_where(mass[rows], yes[rows]) for rows in months]
    if unused.sum() <= _MOST_UNUSED * allowed.sum() * (1 + 1e-9):
        return
    worst = months[int(unused.argmax())]
    possible = _possible(score[worst], mass[worst], budget)
    raise SettingsError(
        f"--top cannot be met: cases tied at the last place are all left out, which leaves "
        f"{unused.sum() / allowed.sum():.0%} of the budget unused. "
        + (f"These budgets can be met: {', '.join(possible)}." if possible else "All are tied.")
    )


def _cutoff_of(score: Floats, mass: Floats | Ints, yes: Flags) -> float:
    """A short threshold for as many yeses. With several months it is only their typical one."""
    below = first_left_out(score, mass, sum_where(mass, yes))
    return shortest_above(below, float(score.min(initial=score.max(), where=score > below)))


def _limit(budget: Budget, mass: Floats | Ints) -> float:
    """Whole cases, unless they are weighted."""
    limit = budget.of(float(mass.sum()))
    return limit if mass.dtype.kind == "f" else math.floor(round(limit, 6))


def _months(month: Column | None) -> list[Ints | slice]:
    if month is None or len(used := np.flatnonzero(np.bincount(month.codes))) < 2:
        return [slice(None)]
    return [np.flatnonzero(month.codes == code) for code in used]


def _possible(score: Floats, mass: Floats | Ints, budget: Budget) -> list[str]:
    """The nearest budgets that end between two scores, written as this one was."""
    steps = np.cumsum(np.bincount(np.unique(-score, return_inverse=True)[1], mass))
    nearest = np.argsort(np.abs(steps[:-1] - budget.of(steps[-1])))[:_MOST_NAMED]
    if budget.cases:
        return [f"{cases:.0f}" for cases in steps[np.sort(nearest)]]
    shares = (100 * steps[np.sort(nearest)] / steps[-1]).tolist()
    return [f"{-shortest_above(-1.01 * share, -round(share, 9)):g}%" for share in shares]
