"""Rows that the model saw in training are refused, or kept out of the history."""

from report_gen.cases import Rows
from report_gen.errors import DataError
from report_gen.models.model import Model
from report_gen.models.overlap import memorised, overlap
from report_gen.pipeline.model.tables import Tables
from report_gen.settings import Settings


def refuse_seen(model: Model, train: Rows | None, rows: Rows, role: str, settings: Settings) -> int:
    """Refuses rows that were in training. Gives the number that equal one by coincidence."""
    if rows.outcome is None:
        return 0
    remedy = "Every figure would flatter it. Use rows that were kept out of training."
    if memorised(model, rows):
        raise DataError(
            f"The {role} rows include the model's training rows: they reach every leaf that its "
            f"trees grew for a single row. {remedy}"
        )
    if train is None:
        return 0
    found = overlap(train, rows, ids_recur=settings.date is not None)
    if found.established:
        how = "by their --id" if found.by_id else "in every feature, beyond what chance explains"
        raise DataError(
            f"{found.cases:,} of the {int(rows.count.sum()):,} {role} cases match the model's "
            f"training rows {how}. {remedy}"
        )
    return found.cases


def is_reference_seen(model: Model, tables: Tables, settings: Settings) -> bool:
    """Whether the reference holds training rows.

    A development sample often is the training rows. It is refused only if learnt by heart.
    """
    reference, train = tables.reference, tables.train
    if reference is None or reference.outcome is None:
        return False
    refuse_seen(model, None, reference, "reference", settings)
    return bool(train and overlap(train, reference, ids_recur=True).established)


def seen_periods(tables: Tables) -> tuple[str, ...]:
    """The earlier periods that the model was trained on."""
    earlier, train = tables.earlier, tables.train
    if earlier is None or earlier.outcome is None or train is None:
        return ()
    periods = tables.other_periods(earlier)
    return tuple(p for p, rows in periods if overlap(train, rows, ids_recur=True).established)
