"""An outcome of several classes, with the predicted class and each class's probability."""

import os
import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from report_gen.cases import Classes, Column
from report_gen.errors import DataError, SettingsError
from report_gen.inputs import limits
from report_gen.inputs.clean import unknown
from report_gen.inputs.clean.amounts import read_amounts, without_overshoot
from report_gen.inputs.clean.free_text import looks_like_identifier, private_values
from report_gen.inputs.clean.groups import in_reading_order
from report_gen.inputs.outcomes.reading import ParsedOutcome
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import loose
from report_gen.inputs.parse.outcomes import UNKNOWN, Answers, class_key, read_answers
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.roles import Request
from report_gen.inputs.table import RawTable
from report_gen.results.ledger import RARE
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats, Ints

NOT_YET = {"pending", "pendiente", "tbd", "?", "n/a", "#n/a", "-"}
"""Outcomes that are no class, unless the model predicts them."""
_ROUNDING = 0.005
"""Of each probability, where they are written with two decimals."""


def read(table: RawTable, request: Request, month: Column | None) -> ParsedOutcome:
    settings, reading = request.settings, ParsedOutcome()
    scores = table.columns.pop("class_score", [])
    settled = {class_key(label): label for label in (request.like.classes if request.like else ())}
    answers = _answers(table, settings, [*settled, *classes_named(settings.class_scores, ())])
    seen = {k: text for each in reversed(answers.values()) for k, text in each.spellings.items()}
    scored = classes_named([cells.name for cells in scores], settled | seen)
    labels = settled | {key: seen.get(key, text) for key, text in scored.items()} | settled
    private = _remarks(answers, labels, len(month.labels) if month else 0)
    ordered = (key for key in in_reading_order(seen, settings) if key not in private)
    labels |= {key: seen[key] for key in ordered if key not in labels}
    labels |= {class_key(RARE): RARE} if private else {}
    names, places = tuple(labels.values()), {key: place for place, key in enumerate(labels)}
    places |= {key: places[class_key(RARE)] for key in private}
    reading.facts["classes"] = names
    if outcomes := answers.get("outcome"):
        _check_outcomes(outcomes, answers.get("prediction"), scored)
        codes = outcomes.coded(places)
        reading.columns["outcome"] = Classes(codes.clip(0), names)
        reading.note_missing_outcomes(codes)
    if scores:
        matrix = np.zeros((table.rows, len(names)))
        is_blank, likeliest = _fill(matrix, [places[key] for key in scored], scores, settings)
        _refuse_unscored(answers, scored, settings)
        reading.faults["blank-score"] = is_blank
        reading.columns["class_scores"] = matrix
        reading.columns["predicted"] = Classes(likeliest, names)
    if predictions := answers.get("prediction"):
        codes = predictions.coded(places)
        reading.columns["predicted"] = Classes(codes.clip(0), names)
        reading.faults["blank-prediction"] = codes < 0
    if challenger := answers.get("challenger"):
        codes = challenger.coded(places)
        reading.columns["challenger"] = np.where(codes < 0, np.nan, codes)
    return reading


def classes_named(columns: Sequence[str], seen: Collection[str]) -> dict[str, str]:
    """The key and the label of the class that each column is for, as in `F`, `p_F` or `F_prob`."""
    bare = _without_shared_words(columns)
    by_spelling = {loose(key): key for key in seen}
    found: dict[str, str] = {}
    for column, stem in zip(columns, bare, strict=True):
        parts = re.split(r"[\s_.:(\[]+", column.strip(" )]"))
        endings = ["_".join(parts[start:]) for start in range(1, len(parts))]
        keys = [class_key(text) for text in (column, stem, *endings)]
        matches = [key if key in seen else by_spelling.get(loose(key)) for key in keys]
        key = next((match for match in matches if match), keys[1])
        if key in found:
            raise SettingsError(
                f"Two --class-score columns are for the class {quoted(found[key])}. "
                "Name each after its class, as in p_<class>."
            )
        found[key] = stem
    return found


def _without_shared_words(columns: Sequence[str]) -> list[str]:
    """`p_cat` and `p_cow` share `p_`, and not `p_c`."""
    start = re.sub(r"[^\W_]*$", "", os.path.commonprefix(list(columns)))  # noqa: RUF071
    end = re.sub(r"[^\W_]*$", "", os.path.commonprefix([c[::-1] for c in columns]))  # noqa: RUF071
    return [column[len(start) : len(column) - len(end)] or column for column in columns]


def _answers(table: RawTable, settings: Settings, classes: list[str]) -> dict[str, Answers]:
    """By option. `None` is a class where the model predicts it, and otherwise an empty cell."""
    found: dict[str, Answers] = {}
    for option in ("prediction", "challenger", "outcome"):
        if cells := table.pop(option):
            _refuse_identifier(cells)
            own = unknown.for_column(cells.name, settings)
            kept = [*classes, "none"] if option == "prediction" else classes
            found[option] = read_answers(cells, own, class_key, kept)
            classes = [*classes, *found[option].spellings]
    return dict(sorted(found.items(), key=lambda item: item[0] != "outcome"))


def _remarks(answers: dict[str, Answers], classes: Collection[str], months: int) -> set[str]:
    """Rare outcomes that no model names and that look like private text. They become one class."""
    if not (outcomes := answers.get("outcome")):
        return set()
    said = (key for each in answers.values() if each is not outcomes for key in each.spellings)
    if not (unnamed := outcomes.spellings.keys() - {*classes, *said}):
        return set()
    codes = outcomes.coded({key: place for place, key in enumerate(outcomes.spellings)})
    rows = np.bincount(codes - UNKNOWN, outcomes.cells.rows)[-UNKNOWN:].tolist()
    cases_of = {k: n for k, n in zip(outcomes.spellings, rows, strict=True) if k in unnamed}
    return private_values(cases_of, months, is_open_ended=False)


def _refuse_identifier(cells: Cells) -> None:
    values = len(pc.utf8_trim_whitespace(cells.distinct().texts).unique())
    rows = len(cells) if cells.rows is None else int(cells.rows.sum())
    if values > limits.CLASSES or looks_like_identifier(values, rows):
        raise DataError(
            f"{cells.title} has {values:,} different values in {rows:,} rows. That looks like an "
            f"identifier or an amount, not classes, whose limit is {limits.CLASSES}. "
            "For amounts, give --task regression."
        )


def _check_outcomes(
    outcomes: Answers, predictions: Answers | None, scored: Collection[str]
) -> None:
    predicted = {*scored, *(predictions.spellings if predictions else ())}
    if stray := (outcomes.spellings.keys() & NOT_YET) - predicted:
        raise outcomes.cells.fault(
            outcomes.rows_outside(outcomes.spellings.keys() - stray),
            "looks like an outcome that is not known yet. Name it with --unknown to leave such "
            "rows out or, if it is a class, give it another name.",
        )
    if predictions and outcomes.spellings and predictions.spellings:
        unmatched = predictions.rows_outside(outcomes.spellings)
        if 2 * unmatched.sum() > (predictions.coded(dict.fromkeys(predicted, 0)) == 0).sum():
            raise predictions.cells.fault(
                unmatched,
                f"is none of the outcomes, {listed(list(outcomes.spellings.values()))}. "
                "--prediction takes the predicted class, spelt as the outcome is.",
            )


def _fill(
    matrix: Floats, places: Sequence[int], columns: Sequence[Cells], settings: Settings
) -> tuple[Flags, Ints]:
    """Reads the probabilities into their places. Gives the blank rows, and the likeliest classes.

    It goes column by column, as NumPy is slow along the short rows of a tall matrix.
    """
    totals, highest = np.zeros((2, len(matrix)))
    likeliest = np.zeros(len(matrix), np.int16)
    for place, cells in sorted(zip(places, columns, strict=True), key=lambda pair: pair[0]):
        values = without_overshoot(read_amounts(cells, settings))
        if (outside := (values < 0) | (values > 1)).any():
            raise cells.fault(outside, "is not a probability, from 0 to 1, as --class-score needs.")
        matrix[:, place] = values
        totals += values
        np.maximum(likeliest, (values > highest) * np.int16(place), out=likeliest)
        np.maximum(highest, values, out=highest)
    if (wrong := np.abs(totals - 1) > _ROUNDING * (len(columns) + 2)).any():
        raise columns[0].fault(
            wrong,
            f"and the row's other probabilities add up to {totals[wrong.argmax()]:.3g}, not 1. "
            "Give one --class-score for each class.",
        )
    return np.isnan(totals), likeliest


def _refuse_unscored(
    answers: dict[str, Answers], scored: dict[str, str], settings: Settings
) -> None:
    """With --task multiclass, an outcome may be a class that the model has never heard of."""
    for option, each in answers.items():
        is_allowed = option == "challenger" or (option == "outcome" and settings.task is not None)
        unscored = each.spellings.keys() - scored.keys()
        if unscored and not (is_allowed and 2 * len(unscored) < len(each.spellings)):
            raise each.cells.fault(
                each.rows_outside(scored),
                f"has no --class-score column: those are for {listed(list(scored.values()))}. "
                "Name each column after its class, as in p_<class>. If the value means not known "
                "yet, name it with --unknown; if it is a class that the model lacks, give "
                "--task multiclass.",
            )
