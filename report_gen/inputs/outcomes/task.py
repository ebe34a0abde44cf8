"""Which kind of outcome a table has, and which options that rules out."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np

from report_gen.declarations import Task
from report_gen.errors import SettingsError
from report_gen.inputs import limits
from report_gen.inputs.clean import unknown
from report_gen.inputs.outcomes.multiclass import NOT_YET
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.outcomes import MOST_SPELLINGS, answer_key, class_key
from report_gen.inputs.parse.text import NULL_MARKS
from report_gen.inputs.roles import Request
from report_gen.inputs.table import RawTable
from report_gen.settings import Settings
from report_gen.settings.options import OPTIONS
from report_gen.stats.arrays import Floats

_ONLY_FOR: dict[tuple[Task, ...], str] = {
    ("binary",): "positive threshold top lower_is_positive rank_only grade yes_is target_recall "
    "value_per_positive cost_per_yes model_positive challenger_threshold challenger_direction",
    ("regression",): "lower upper tolerance",
    ("multiclass",): "class_scores",
    ("binary", "regression"): "score",
}
_NEED_OUTCOMES = "calibration train target_recall value_per_positive cost_per_yes tolerance absent"
_NAMES: dict[Task, str] = {
    "binary": "a yes/no outcome",
    "multiclass": "an outcome of several classes",
    "regression": "an outcome that is an amount",
}
_UNDECIDED = NOT_YET | {"unknown", "desconocido", "open", "abierto", "in progress", "undetermined"}
_MOST_ROWS_SEEN = 20_000
MOST_RATINGS = 20
"""More different numbers than this are amounts, and not the steps of a scale."""
_DEFAULTS = Settings()

log = logging.getLogger("report_gen")


def settle_task(table: RawTable, request: Request) -> Task:
    """The kind of outcome, from the options and the columns.

    Where the columns leave doubt it is `binary`, whose reader then names the ways out.
    """
    settings = request.settings
    if settled := request.task or (request.like.task if request.like else None):
        return settled
    task = settings.task or _by_options(settings) or _by_columns(table, settings) or "binary"
    if request.table == "data":
        _refuse_inapplicable(task, settings)
    return task


def check_without_outcomes(settings: Settings, title: str) -> None:
    """Settings that name an outcome also serve the days before it is known."""
    keys = _NEED_OUTCOMES.split() + ([] if settings.outcome else ["outcome_lag"])
    if not (given := ", ".join(given_flags(keys, settings))):
        return
    if not settings.outcome:
        raise SettingsError(f"Without --outcome there is nothing for {given} to work on.")
    log.warning("%s has no outcomes, so this audit does not use %s.", title, given)


def given_flags(keys: list[str], settings: Settings) -> list[str]:
    """Those of these options that are not at their default."""
    return [
        str(OPTIONS[key].flag) for key in keys if getattr(settings, key) != getattr(_DEFAULTS, key)
    ]


def _by_options(settings: Settings) -> Task | None:
    alone: tuple[Task, ...] = ("multiclass", "regression")
    return next((task for task in alone if given_flags(_ONLY_FOR[task,].split(), settings)), None)


def _refuse_inapplicable(task: Task, settings: Settings) -> None:
    for tasks, keys in _ONLY_FOR.items():
        if task not in tasks and (given := given_flags(keys.split(), settings)):
            advice = "Leave it out, or name another kind of outcome with --task."
            if task == "multiclass" and given[0] == "--score":
                advice = "Give each class's probability with --class-score."
            if task == "multiclass" and "binary" in tasks and not settings.class_scores:
                advice += " To audit one class against the rest, give --task binary and --positive."
            raise SettingsError(
                f"{given[0]} is for {' or '.join(_NAMES[each] for each in tasks)}, and this audit "
                f"is of {_NAMES[task]}. {advice}"
            )
    if task == "regression" and settings.prediction and (settings.score or settings.model):
        other = "--score" if settings.score else "--model"
        raise SettingsError(f"A regression has one estimate: give --prediction or {other}.")
    if (settings.lower is None) != (settings.upper is None):
        raise SettingsError("Give both --lower and --upper, or neither.")
    if settings.grade and not (settings.score or settings.model):
        raise SettingsError("--grade needs --score or --model, which put the grades in order.")


@dataclass(frozen=True)
class _Look:
    """What a column holds, leaving aside what is blank or not known."""

    keys: set[str]
    answers: int
    """How many there are, where `1` and `yes` are one."""
    numbers: Floats
    """Those that are numbers, if nearly all are."""

    @classmethod
    def at(cls, cells: Cells, settings: Settings) -> Self:
        found = _sample(cells).distinct()
        if len(found.texts) <= MOST_SPELLINGS and len(cells) > _MOST_ROWS_SEEN:
            found = cells.distinct()  # a rare class can escape the sample
        own = unknown.for_column(cells.name, settings).unknown
        ignored = {"", *map(answer_key, own)}
        texts = found.texts.slice(0, 2 * MOST_SPELLINGS)
        spelt = [text.strip() for text in texts.to_pylist()]
        is_real = [text not in NULL_MARKS and answer_key(text) not in ignored for text in spelt]
        real = [text for text, counts in zip(spelt, is_real, strict=True) if counts]
        values = np.zeros(0)
        if len(answers := set(map(answer_key, real))) > 2:
            values = numbers.parse(texts, cells.decimal(settings.decimal)).values[is_real]
            values = values[np.isfinite(values)]
        is_numeric = len(values) >= 0.8 * len(real)
        return cls(set(map(class_key, real)), len(answers), values[: len(values) * is_numeric])

    @property
    def has_fractions(self) -> bool:
        return bool(np.any(self.numbers % 1))

    @property
    def is_within_one(self) -> bool:
        return bool(np.all(np.abs(self.numbers - 0.5) <= 0.5))

    @property
    def is_amount(self) -> bool:
        """Too varied for the codes of classes."""
        return len(self.numbers) > (MOST_RATINGS if self.has_fractions else limits.CLASSES)


def _sample(cells: Cells) -> Cells:
    if len(cells) <= _MOST_ROWS_SEEN:
        return cells
    return cells.take(np.linspace(0, len(cells) - 1, _MOST_ROWS_SEEN).astype(np.int64))


def _by_columns(table: RawTable, settings: Settings) -> Task | None:
    outcomes, predictions = table.peek("outcome"), table.peek("prediction")
    if not (cells := outcomes or predictions):
        return None
    outcome = _Look.at(cells, settings)
    if not outcome.answers and predictions:
        cells, outcome = predictions, _Look.at(predictions, settings)
    if outcome.answers <= 2:
        return None
    if not len(outcome.numbers):
        if predictions:
            return "multiclass" if _Look.at(predictions, settings).answers > 2 else None
        has_stray = outcome.keys & _UNDECIDED or (outcome.answers == 3 and _has_yes_and_no(outcome))
        return "multiclass" if settings.model and not has_stray else None
    if cells is predictions:
        is_certain = outcome.is_amount and not outcome.is_within_one
        return _unless_in_doubt(cells, is_regression=is_certain)
    return _of_numbers(cells, outcome, predictions, table.peek("score"), settings)


def _has_yes_and_no(look: _Look) -> bool:
    return {"0", "1"} <= set(map(answer_key, look.keys))


def _of_numbers(
    cells: Cells,
    outcome: _Look,
    predictions: Cells | None,
    scores: Cells | None,
    settings: Settings,
) -> Task | None:
    """Three or more numbers are amounts, the codes of classes, or a yes and a no with a stray."""
    is_varied = outcome.answers > MOST_RATINGS
    if predictions:
        said = _Look.at(predictions, settings)
        if said.answers <= 2:
            return None
        looks_like_scores = said.is_within_one and outcome.answers == 3
        is_certain = (said.has_fractions and not looks_like_scores) or outcome.is_amount
        is_certain = is_certain or (is_varied and _seldom_equal(cells, predictions))
        return _unless_in_doubt(cells, is_regression=is_certain)
    if scores:
        is_probability = _Look.at(scores, settings).is_within_one and not outcome.is_within_one
        is_amount = is_varied or (outcome.has_fractions and outcome.answers > 3)
        return "regression" if is_amount and not is_probability else None
    if outcome.answers == 3 and _has_yes_and_no(outcome):
        return None
    return _unless_in_doubt(cells, is_regression=outcome.is_amount)


def _seldom_equal(outcomes: Cells, predictions: Cells) -> bool:
    """A classifier names the very class far more often than an estimate hits the very amount."""
    first, second = (_sample(cells).distinct() for cells in (outcomes, predictions))
    texts = [np.array(found.texts.to_pylist(), object)[found.codes] for found in (first, second)]
    filled = (texts[0] != "") & (texts[1] != "")
    return bool(10 * (texts[0] == texts[1])[filled].sum() < filled.sum())


def _unless_in_doubt(cells: Cells, *, is_regression: bool) -> Task:
    if is_regression:
        return "regression"
    raise SettingsError(
        f"{cells.title} has numbers that could be amounts or the codes of classes. Say which, with "
        "--task regression or --task multiclass. To audit one value against the rest, give --task "
        "binary and --positive; name one that means not known yet with --unknown. A yes/no "
        "model's probabilities go in --score."
    )
