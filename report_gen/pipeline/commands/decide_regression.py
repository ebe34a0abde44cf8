"""`decide` for a regression: the estimate to use for each new row, and its interval."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from report_gen import arrow
from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.deciding.request import Choice, chosen_remedy
from report_gen.analyses.tasks.regression.causes.correction import corrected
from report_gen.analyses.tasks.regression.intervals import bounds
from report_gen.errors import SettingsError
from report_gen.pipeline.commands.handing_back import COLUMN, CORRECTED, Annotated
from report_gen.pipeline.scored import load_new_rows
from report_gen.results import Audit
from report_gen.results.tasks.regression import Tolerance, Widths
from report_gen.settings import Settings

LOW, HIGH = "interval_low", "interval_high"


def estimates(audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any) -> Annotated:
    if choice.hold_close_calls and not settings.tolerance:
        raise SettingsError(
            "--hold-close-calls leaves out the estimates whose interval is wider than the "
            "tolerance. Audit with --tolerance first."
        )
    remedy, notices = chosen_remedy(audit, choice)
    widths = remedy.widths if remedy else audit.intervals and audit.intervals.widths
    correction = remedy and remedy.correction
    if remedy and remedy.key == "challenger":
        if choice.challenger is not None and not _named(audit.settings, settings):
            raise SettingsError(
                "Put the challenger's estimates in a column, and give it as score=."
            )
        settings, model = _reading(audit.settings, settings, audit.settings.challenger), None
    else:
        settings = _reading(audit.settings, settings)
    columns = correction.columns if correction else []
    new = load_new_rows(data, settings, audit, groups=columns, model=model)
    assert new.score is not None
    estimate, added = new.score, {}
    if correction:
        members = [members_of(new.as_rows(), term.group) for term in correction.terms]
        added[CORRECTED] = estimate = corrected(correction, estimate, members)
    if blank := int(np.isnan(estimate).sum()):
        notices.append(f"Rows without an estimate got no recommendation: {blank:,}.")
    added[COLUMN] = estimate
    if isinstance(widths, Widths):
        added[LOW], added[HIGH] = bounds(widths, estimate)
        if choice.hold_close_calls and settings.tolerance:
            allowed = Tolerance.parse(settings.tolerance).around(estimate)
            added[COLUMN] = np.where(added[HIGH] - estimate <= allowed, estimate, np.nan)
    elif choice.hold_close_calls:
        raise SettingsError("Close calls cannot be held: the run had too few cases for intervals.")
    else:
        notices.append("The run had too few cases for intervals, so the rows got none.")
    return Annotated(new, settings, {n: arrow.with_nulls(v) for n, v in added.items()}, notices)


def _named(then: Settings, now: Settings) -> str | None:
    """The column of estimates that `decide` was given. Either option will do."""
    named = {now.score, now.prediction} - {then.score, then.prediction, None}
    if len(named) > 1:
        raise SettingsError("A regression has one estimate: give --prediction or --score.")
    return named.pop() if named else None


def _reading(then: Settings, now: Settings, otherwise: str | None = None) -> Settings:
    """With that column under the option that the run used, so that its --unknown carries over."""
    if (name := _named(then, now) or otherwise) is None:
        return now
    if then.prediction:
        return replace(now, score=None, prediction=name)
    return replace(now, score=name, prediction=None)
