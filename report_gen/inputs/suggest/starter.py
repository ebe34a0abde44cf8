"""Settings to start from, proposed from a table's names and values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from report_gen.errors import DataError
from report_gen.inputs.clean.keys import read_keys
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import listed
from report_gen.inputs.sources import Engine, Source, open_source
from report_gen.inputs.suggest.guessing import Profile, likeliest, profiles
from report_gen.inputs.table import read_table
from report_gen.settings import Settings
from report_gen.settings.options import BASELINE

_GROUPS_PROPOSED = 4


@dataclass(frozen=True)
class Guess:
    key: str
    value: Any
    why: str
    is_set: bool = True
    """False for what only the user can know, which is written as a comment."""


def propose(data: Any, settings: Settings) -> list[Guess]:
    source = open_source(data, settings)
    if isinstance(source, Engine):
        raise source.keeps_its_rows("init")
    left = profiles(source, settings)
    if not left:
        raise DataError(f"{source.title} has no column with different values. Export it again.")

    def pick(option: str, most: int = 1) -> tuple[list[Profile], str]:
        ranked = likeliest(option, left)
        left[:] = [column for column in left if not any(column is c for c in ranked[:most])]
        others = [column.name for column in ranked[most:]]
        return ranked[:most], f" Other candidates: {listed(others, 4)}." if others else ""

    guesses = _outcome(*pick("outcome"))
    guesses += _score(*pick("score"), pick("prediction")[0])
    for column in pick("date")[0]:
        guesses.append(Guess("date", column.name, "The day of each case; --period picks a month."))
    for column in pick("id")[0]:
        guesses.append(_identifier(source, column.name, settings))
    groups, others = pick("group", _GROUPS_PROPOSED)
    names = sorted((c.name for c in groups), key=lambda name: positions_of(name, source.header))
    why = f"The audit looks within each value of these.{others}"
    return [*guesses, Guess("groups", names, why, is_set=bool(names))]


def _outcome(found: list[Profile], others: str) -> list[Guess]:
    if not found:
        return [Guess("outcome", "", "What really happened. No column has just two values.", False)]
    column = found[0]
    values = list(column.answers.values())
    guesses = [Guess("outcome", column.name, f"What really happened: {listed(values)}.{others}")]
    classes = [column.answers[key] for key in "01"] if column.is_yes_no else values[:2]
    if not column.is_yes_no:
        why = "The outcome that the score predicts. Only you can tell; this is the rarer one."
        guesses.append(Guess("positive", classes[1], why, is_set=False))
    if rest := [value for value in values if value not in classes]:
        why = "Values that mean not known yet, if these do. Their rows are left out."
        guesses.append(Guess("unknown", rest, why, is_set=False))
    return guesses


def _score(scores: list[Profile], others: str, predictions: list[Profile]) -> list[Guess]:
    guesses = [Guess("prediction", c.name, "The decision as it was taken.") for c in predictions]
    if not scores:
        why = "No column looks like a score. Name one with `score`, or audit a built-in model."
        return guesses or [Guess("model", BASELINE, why)]
    column = scores[0]
    assert column.numbers is not None
    span = f"{column.numbers.min():.4g} to {column.numbers.max():.4g}"
    guesses.insert(0, Guess("score", column.name, f"The model's score, from {span}.{others}"))
    if predictions:
        return guesses
    if column.is_probability:
        return [*guesses, Guess("threshold", 0.5, "A score of this or more is a yes.", False)]
    why = "Needed, as the scores are not probabilities: the score from which you say yes."
    middle = float(np.quantile(column.numbers, 0.5, method="higher"))
    return [*guesses, Guess("threshold", middle, why, is_set=False)]


def _identifier(source: Source, name: str, settings: Settings) -> Guess:
    # The whole column, as repeats may lie beyond the sample.
    identity = read_keys(read_table(source, settings, [("id", name)]).columns["id"])
    if len(identity.values) < np.count_nonzero(identity.codes >= 0):
        return Guess("cluster", name, "Its values repeat: rows that share one are not independent.")
    return Guess("ids", [name], "Different in every row, so a repeated row would count once.")
