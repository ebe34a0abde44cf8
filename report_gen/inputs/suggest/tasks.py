"""Whether a table holds a regression or several classes, by what its columns say of each other."""

import numpy as np

from report_gen.errors import SettingsError
from report_gen.inputs import limits
from report_gen.inputs.outcomes.multiclass import classes_named
from report_gen.inputs.outcomes.task import MOST_RATINGS
from report_gen.inputs.parse.outcomes import class_key
from report_gen.inputs.parse.text import listed
from report_gen.inputs.suggest.guessing import Guess, Profile
from report_gen.settings.options import BASELINE

_ESTIMATES = (
    "pred predicted prediction prediccion predicho hat yhat estimate estimated estimado estimacion "
    "forecast pronostico previsto fitted expected esperado assessed eta"
)
_OUTCOMES = "outcome target label actual truth true y obs observed real observado objetivo class"
_ENDS = {"lower": "lower low lo lwr min inferior", "upper": "upper high hi upr max superior"}
_AMOUNT = Guess("task", "regression", "The outcome is an amount.")


def with_predictions(columns: list[Profile]) -> list[Guess]:
    """Empty unless an outcome of either kind is there, with what a model said of it."""
    return _classes(columns) or _amounts(columns)


def for_baseline(columns: list[Profile]) -> list[Guess]:
    """Empty unless a column of either kind is named as the outcome."""
    why = (
        "No column looks like a prediction. Name one with `prediction`, or audit a built-in model."
    )
    for column in reversed(columns):
        if column.has_word(_OUTCOMES) and (_is_amount(column) or _is_class(column)):
            task = _AMOUNT if _is_amount(column) else _several_classes(column)
            outcome = Guess("outcome", column.name, "What really happened.")
            return [task, outcome, Guess("model", BASELINE, why)]
    return []


def _several_classes(outcome: Profile) -> Guess:
    return Guess("task", "multiclass", f"The classes are {listed(list(outcome.answers.values()))}.")


def _is_amount(column: Profile) -> bool:
    is_plain = not (column.is_identifier or column.is_date)
    return column.numbers is not None and column.distinct > MOST_RATINGS and is_plain


def _is_class(column: Profile) -> bool:
    has_fractions = column.numbers is not None and np.any(column.numbers % 1)
    is_stray = column.is_yes_no and column.numbers is None and len(column.answers) == 3
    most = min(limits.CLASSES if column.numbers is None else MOST_RATINGS, column.filled / 3)
    return 3 <= len(column.answers) <= most and not (has_fractions or is_stray)


def _keys(column: Profile) -> set[str]:
    return set(map(class_key, column.answers.values()))


def _classes(columns: list[Profile]) -> list[Guess]:
    labelled = [column for column in columns if _is_class(column)]
    said = [column for column in labelled if column.has_word(_ESTIMATES)]
    others = [column for column in labelled if not column.has_word(_ESTIMATES)]
    for outcome in sorted(others, key=lambda column: not column.has_word(_OUTCOMES)):
        alike = [c for c in said if len(_keys(c) & _keys(outcome)) >= 0.8 * len(c.answers)]
        guesses = [Guess("prediction", c.name, "The class that was predicted.") for c in alike[:1]]
        if scores := _class_scores(outcome, columns):
            guesses.append(Guess("class_scores", scores, "The probability of each class."))
        if guesses:
            truth = Guess("outcome", outcome.name, "What really happened.")
            return [_several_classes(outcome), truth, *guesses]
    return []


def _class_scores(outcome: Profile, columns: list[Profile]) -> list[str]:
    """Columns that are named after its classes, and add up to 1."""
    keys, found = _keys(outcome), []
    for column in columns:
        if column.is_probability and classes_named([column.name], keys).keys() <= keys:
            found.append(column)
    if len(found) < len(keys):  # names such as cat_prob show their class only side by side
        found = [column for column in columns if column.is_probability]
    try:
        named = classes_named([column.name for column in found], keys)
    except SettingsError:
        return []
    totals = np.sum([column.by_row for column in found if column.by_row is not None], axis=0)
    is_whole = keys <= named.keys() and not np.any(np.abs(totals - 1) > 0.05)
    return [column.name for column in found] if is_whole else []


def _amounts(columns: list[Profile]) -> list[Guess]:
    numeric = [c for c in columns if c.numbers is not None and c.distinct > 3]
    ends = {key: [c for c in numeric if c.has_word(words)] for key, words in _ENDS.items()}
    plain = [c for c in numeric if not any(c.has_word(words) for words in _ENDS.values())]
    pairs = [
        (outcome.has_word(_OUTCOMES), skill, outcome, estimate)
        for estimate in plain
        if estimate.has_word(_ESTIMATES) and _is_amount(estimate)
        for outcome in plain
        if not (outcome.has_word(_ESTIMATES) or outcome.is_identifier or outcome.is_date)
        if (skill := _skill(outcome, estimate)) > (-1 if outcome.has_word(_OUTCOMES) else 0.1)
    ]
    if not pairs:
        return []
    *_, outcome, estimate = max(pairs, key=lambda pair: pair[:2])
    guesses = [
        _AMOUNT,
        Guess("outcome", outcome.name, "What really happened."),
        Guess("prediction", estimate.name, "The model's estimate of it."),
    ]
    lower = next((c for c in ends["lower"] if _is_under(c, estimate)), None)
    upper = next((c for c in ends["upper"] if _is_under(estimate, c)), None)
    if lower and upper:
        guesses.append(Guess("lower", lower.name, "The low end of the model's own interval."))
        guesses.append(Guess("upper", upper.name, "Its high end."))
    why = "An error that is good enough, as an amount or a share. Only you can tell."
    return [*guesses, Guess("tolerance", "10%", why, is_set=False)]


def _skill(outcome: Profile, estimate: Profile) -> float:
    """The share of the absolute error about the median that the estimate removes."""
    assert outcome.by_row is not None and estimate.by_row is not None
    both = ~np.isnan(outcome.by_row + estimate.by_row)
    actual = outcome.by_row[both]
    spread = np.abs(actual - np.median(actual)).sum() if both.any() else 0
    return float(1 - np.abs(actual - estimate.by_row[both]).sum() / spread) if spread else -np.inf


def _is_under(low: Profile, high: Profile) -> bool:
    assert low.by_row is not None and high.by_row is not None
    return bool(np.mean(low.by_row > high.by_row) < 0.02)
