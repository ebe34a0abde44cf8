"""`decide` for several classes: the class to use for each new row, and its conformal set."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from report_gen import arrow
from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.deciding.request import Choice, chosen_remedy
from report_gen.analyses.tasks.multiclass.causes.correction import corrected, reclassified
from report_gen.analyses.tasks.multiclass.sets import is_sure
from report_gen.errors import SettingsError
from report_gen.inputs.unlabelled import Unlabelled
from report_gen.pipeline.commands.handing_back import COLUMN, CORRECTED, Annotated
from report_gen.pipeline.scored import load_new_rows
from report_gen.results import Audit
from report_gen.results.questions.causes import Correction
from report_gen.results.tasks.multiclass import review_is_advised, single_bar
from report_gen.settings import Settings
from report_gen.stats import conformal
from report_gen.stats.arrays import BLOCK, Flags, Floats, Ints

POSSIBLE, SEPARATOR = "possible_classes", " | "


def classes(audit: Audit, data: Any, settings: Settings, choice: Choice, model: Any) -> Annotated:
    if settings.score:
        raise SettingsError(
            "A model of several classes has no single score. Name its columns with --prediction "
            "or --class-score."
        )
    remedy, notices = chosen_remedy(audit, choice)
    key, correction = (remedy.key, remedy.correction) if remedy else (None, None)
    bar = remedy.threshold if remedy and key != "review" else single_bar(audit)
    if key == "challenger":
        settings, model = _of_challenger(audit, settings, choice), None
    columns = correction.columns if correction else []
    new = load_new_rows(data, settings, audit, groups=columns, model=model)
    assert new.predicted is not None
    answers, labels, chances = new.predicted.codes, new.predicted.labels, new.class_scores
    is_blank, added = answers < 0, {}
    if blank := int(is_blank.sum()):
        notices.append(f"Rows without a predicted class got no recommendation: {blank:,}.")
    if correction:
        answers, chances = _corrected(new, correction)
        added[CORRECTED] = arrow.with_nulls(chances[np.arange(len(answers)), answers])
        for label, own in zip(labels, chances.T, strict=True):
            added[f"corrected_p_{label}"] = arrow.with_nulls(own)
    is_asked, sets = choice.hold_close_calls or key == "review", {}
    if bar is not None and chances is not None:
        held = np.column_stack([conformal.reaches(own, bar) & ~is_blank for own in chances.T])
        sets[POSSIBLE] = _listed(held, labels)
        # A remedy was priced on every case, and the advice on close calls is about today's model.
        if is_asked or (remedy is None and review_is_advised(audit)):
            answers = np.where(is_sure(held, answers), answers, -1)
    elif is_asked:
        raise SettingsError(
            "Close calls cannot be held: that takes class probabilities, in the run and in these "
            "rows, and enough audited cases for --coverage."
        )
    added[COLUMN] = arrow.from_texts(["", *labels]).take(arrow.from_numpy(answers + np.int32(1)))
    return Annotated(new, settings, added | sets, notices)


def _of_challenger(audit: Audit, settings: Settings, choice: Choice) -> Settings:
    is_named = settings.prediction != audit.settings.prediction
    if choice.challenger is not None and not is_named:
        raise SettingsError("Put the challenger's classes in a column, and give it as prediction=.")
    name = settings.prediction if is_named else audit.settings.challenger
    return replace(settings, prediction=name, class_scores=())


def _corrected(new: Unlabelled, correction: Correction) -> tuple[Ints, Floats]:
    """The classes and the probabilities after the correction. In blocks, to save memory."""
    if new.class_scores is None or new.predicted is None:
        raise SettingsError("A correction needs the probabilities. Name them with --class-score.")
    members = [members_of(new.as_rows(), term.group) for term in correction.terms]
    answers, chances = new.predicted.codes.copy(), np.empty_like(new.class_scores, order="F")
    for start in range(0, new.rows, BLOCK):
        block = slice(start, start + BLOCK)
        today, among = np.nan_to_num(new.class_scores[block]), [own[block] for own in members]
        chances[block] = after = corrected(correction, new.predicted.labels, today, among)
        answers[block] = reclassified(answers[block], today, after)
    is_blank = new.predicted.codes < 0
    answers[is_blank], chances[is_blank] = -1, np.nan
    return answers, chances


def _listed(held: Flags, labels: Sequence[str]) -> pa.Array:
    """Each row's classes as one text, which is built once for each distinct set."""
    packed = np.ascontiguousarray(np.packbits(held, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    texts = [SEPARATOR.join(compress(labels, held[row])) for row in first]
    return arrow.from_texts(texts).take(arrow.from_numpy(codes))
