"""Fit and apply a `Correction` of estimates, by weighted least squares on bare arrays.

`members[i]` marks the rows of `terms[i]`. A level or a slope of exactly 0 is not fitted, so a
term stays a shift, a factor or both.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.causes.order import nearest_in_order, rises
from report_gen.results.questions.causes import Correction, Term
from report_gen.stats.arrays import Flags, Floats

_RIDGE = 1e-12
"""Settles terms that overlap exactly, such as a curve and the overall level."""


def corrected(correction: Correction, estimate: Floats, members: Sequence[Flags]) -> Floats:
    result = estimate.copy()
    if correction.knots:
        result += np.interp(estimate, correction.knots, correction.heights)
    for term, member in zip(correction.terms, members, strict=True):
        result += member * (term.level + term.slope * estimate)
    return result if correction.floor is None else np.maximum(result, correction.floor)


def refit(
    correction: Correction,
    estimate: Floats,
    members: Sequence[Flags],
    shortfall: Floats,
    weight: Floats,
    *,
    in_order: bool = True,
) -> Correction:
    """The same knots and terms, fitted to each row's `shortfall`: the actual less the estimate.

    `in_order`: among the corrections that keep each group's order.
    """
    columns = hats(correction.knots, estimate)[1:-1]
    for term, member in zip(correction.terms, members, strict=True):
        columns += [member.astype(float)] * bool(term.level) + [member * estimate] * bool(
            term.slope
        )
    design = np.array(columns).reshape(len(columns), len(estimate))
    information = (design * weight) @ design.T
    beta = solved(information, design @ (weight * shortfall))
    if in_order:
        by_height, by_term = rises(correction.knots, members)
        is_fitted = [bool(part) for term in correction.terms for part in (term.level, term.slope)]
        added = np.hstack([by_height[:, 1:-1], by_term[:, is_fitted]])
        beta = nearest_in_order(beta, information, added)
    values = iter(beta.tolist())
    heights = (0.0, *(next(values) for _ in correction.knots[2:]), 0.0) if correction.knots else ()
    terms = tuple(
        Term(term.group, term.level and next(values), term.slope and next(values))
        for term in correction.terms
    )
    return replace(correction, heights=heights, terms=terms)


def hats(knots: Sequence[float], estimate: Floats) -> list[Floats]:
    """For each knot, the curve that is 1 there and 0 at the others."""
    return [np.interp(estimate, knots, unit) for unit in np.eye(len(knots))]


def solved(information: Floats, right: Floats) -> Floats:
    """Solves the normal equations, whatever the units of their columns."""
    unit = np.sqrt(np.diag(information))
    unit[unit == 0] = 1
    matrix = information / np.outer(unit, unit) + _RIDGE * np.eye(len(unit))
    solution: Floats = (np.linalg.solve(matrix, (right.T / unit).T).T / unit).T
    return solution
