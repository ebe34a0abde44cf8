"""From raw rows to a fitted baseline, and the rows that it has not seen."""

import warnings
from dataclasses import replace

import msgspec
import numpy as np

from report_gen.cases import Binary, Rows
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean.features import tidy_features
from report_gen.models.model import Model
from report_gen.models.training import baseline, pooling
from report_gen.models.training.pooling import features_of, outcomes_of
from report_gen.models.training.splits import HELD_OUT, Splitter, unseen_earlier
from report_gen.pipeline.model.tables import Tables
from report_gen.results import FEWEST_SHOWN
from report_gen.results.questions.refits import Unused
from report_gen.settings import Settings
from report_gen.settings.options import BASELINE


def is_baseline(source: object) -> bool:
    return isinstance(source, str) and source == BASELINE


def fit_baseline(tables: Tables, settings: Settings) -> tuple[Model, Tables, dict[str, Unused]]:
    """The fitted baseline, its tables, and the columns that it left out."""
    if (tables.train or tables.audited).outcome is None:
        raise SettingsError(
            "The baseline learns from outcomes, and these rows have none. Name them with "
            "--outcome, or give your own model."
        )
    if settings.model_positive is not None:
        raise SettingsError("--model-positive is for your own model, not the baseline. Drop it.")
    if tables.ledger.task == "multiclass":
        tables = tables.with_classes(tables.classes())
    tables, model, unused = _encoded(tables, settings)
    if not pooling.can_expand(tables.train or tables.audited):
        raise DataError(
            f"The counts stand for over {pooling.MOST_REPEATED:,} more cases than there are rows, "
            "which is too many for the baseline. Give it a sample, or give scores with --score."
        )
    if tables.train is None:
        tables = _held_back(tables)
    assert tables.train is not None
    train = pooling.expanded(tables.train)
    with warnings.catch_warnings(action="ignore"):
        fitted = model.refitted(features_of(train), model.target_of(train), train.weight)
    return fitted, tables, unused


def _encoded(tables: Tables, settings: Settings) -> tuple[Tables, Model, dict[str, Unused]]:
    parts = tables.parts()
    stacked = pooling.stacked([features_of(rows) for rows in parts.values()])
    table = tidy_features(stacked[features_of(tables.audited).columns], settings)
    unused: dict[str, Unused] = {}
    if not settings.features:
        named = tables.roles(settings)
        if tables.train:
            for name in table.columns.difference(features_of(tables.train).columns):
                named.setdefault(name, "not-in-training")
        unused = baseline.unused_columns(table, named)
    if len(unused) == len(table.columns):
        left_out = ", ".join(f"{name} ({reason})" for name, reason in unused.items()) or "none"
        raise DataError(
            f"The baseline has no column to learn from. Left out: {left_out}. "
            "Add columns that describe each case, or name some with --feature."
        )
    outcome = (tables.train or tables.audited).outcome
    assert outcome is not None
    table, model = baseline.encoded(table.drop(columns=list(unused)), outcome)
    ends = dict(zip(parts, np.cumsum([len(rows) for rows in parts.values()]), strict=True))
    encoded = tables.each(
        lambda name, rows: replace(rows, features=table.iloc[ends[name] - len(rows) : ends[name]])
    )
    return encoded, model, unused


def _held_back(tables: Tables) -> Tables:
    """Splits the audited table into training and audited rows.

    A counted row can have cases on both sides. The ledger then calls it audited.
    """
    cases = pooling.expanded(tables.audited)
    learnt, tested = Splitter(cases, HELD_OUT).split(seed=0)
    train, audited = cases.take(learnt), cases.take(tested)
    if len(audited) < FEWEST_SHOWN or any(
        len(np.unique(outcomes_of(s))) < 2 for s in (train, audited)
    ):
        raise DataError(_too_few(cases))
    rows_audited = len(np.unique(pooling.case_rows(tables.audited)[tested]))
    ledger = msgspec.structs.replace(
        tables.ledger, rows_audited=rows_audited, rows_trained_on=len(tables.audited) - rows_audited
    )
    earlier = tables.earlier and tables.earlier.take(unseen_earlier(tables.earlier, train, audited))
    # The rows without outcomes would be set beside only a quarter of those with one.
    return replace(
        tables, ledger=ledger, audited=audited, earlier=earlier or None, train=train, everyone=None
    )


def _too_few(cases: Rows) -> str:
    ending = ", in more clusters." if cases.cluster else "."
    if not isinstance(cases.outcome, Binary) or len(cases) * HELD_OUT < FEWEST_SHOWN:
        return (
            f"With {len(cases):,} cases, the baseline cannot both learn from outcomes that differ "
            f"and keep enough to audit. It needs more cases{ending}"
        )
    return (
        f"With {len(cases):,} cases, {cases.outcome.positive.sum():,} of them positive, the "
        "baseline cannot have both outcomes in the rows it learns from and in those audited. It "
        f"needs more cases of the rarer outcome{ending}"
    )
