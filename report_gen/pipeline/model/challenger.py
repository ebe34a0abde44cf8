"""A fitted model as the challenger. It scores the audited rows with features of its own."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import msgspec

from report_gen.cases import Rows
from report_gen.errors import DataError, SettingsError
from report_gen.models import anatomy
from report_gen.models.training.pooling import features_of
from report_gen.pipeline.model.matching import estimator_from, matched, with_task_of
from report_gen.pipeline.model.seen import refuse_seen
from report_gen.pipeline.model.tables import read_tables
from report_gen.pipeline.sources import Sources
from report_gen.results import GroupIdentity, Ledger
from report_gen.settings import Settings


def with_challenger(
    rows: Rows,
    ledger: Ledger,
    sources: Sources,
    settings: Settings,
    known: Sequence[GroupIdentity],
    day: datetime.date | None,
) -> Rows:
    """The rows, with the challenger model's scores.

    `rows` are all the audited ones, as they were read.
    """
    if sources.challenger is None:
        return rows
    try:
        estimator = estimator_from(sources.challenger, settings)
        # --feature describes the audited model, and only stands in for names that this one lacks.
        features = () if anatomy.feature_names(estimator) else settings.features
        own = msgspec.structs.replace(settings, features=features, task=ledger.task)
        read = partial(read_tables, Sources(sources.data, joins=sources.joins), own, known, day)
        model, tables = matched(estimator, read, with_task_of(estimator, own))
        refuse_seen(model, None, tables.audited, "audited", own)
        return replace(rows, challenger=model.output(features_of(tables.audited)).answer)
    except (DataError, SettingsError) as error:
        raise type(error)(f"The challenger: {error}") from error
