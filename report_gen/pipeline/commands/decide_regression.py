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
    _check(audit, settings, choice)
    remedy, notices = chosen_remedy(audit, choice)
    widths = remedy.widths if remedy else audit.intervals and audit.intervals.widths
    correction, named = remedy and remedy.correction, settings.score != audit.settings.score
    if remedy and remedy.key == "challenger":
        if choice.challenger is not None and not named:
            raise SettingsError(
                "Put the challenger's estimates in a column, and give it as score=."
            )
        name = settings.score if named else audit.settings.challenger
        settings, model = replace(settings, score=name, prediction=None), None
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


def _check(audit: Audit, settings: Settings, choice: Choice) -> None:
    if not audit.data.has_outcomes:
        raise SettingsError("This run had no outcomes, so it has no intervals and no correction.")
    if choice.per_group is not None or choice.assured or choice.flagged_only:
        raise SettingsError(
            "--per-group, --assured and --flagged-only choose a cut-off, and a model of amounts "
            "has none. To correct a group's estimates, give --remedy recalibrate."
        )
    if choice.hold_close_calls and not settings.tolerance:
        raise SettingsError(
            "--hold-close-calls leaves out the estimates whose interval is wider than the "
            "tolerance. Audit with --tolerance first."
        )
