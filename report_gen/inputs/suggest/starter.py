"""Settings to start from, proposed from a table's names and values."""

from itertools import pairwise
from typing import Any

import numpy as np

from report_gen.errors import DataError
from report_gen.inputs.clean.bands import MOST_UNBANDED
from report_gen.inputs.clean.keys import read_keys
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import listed
from report_gen.inputs.sources import Engine, Source, open_source
from report_gen.inputs.suggest import tasks
from report_gen.inputs.suggest.guessing import (
    CASE_HOLDERS,
    MOST_LABELS,
    Guess,
    Profile,
    likeliest,
    profiles,
)
from report_gen.inputs.suggest.vocabulary import EXAMPLE, subject_of
from report_gen.inputs.table import read_table
from report_gen.settings import Settings
from report_gen.settings.options import BASELINE
from report_gen.settings.protected import sounds_protected

_GROUPS_PROPOSED = 4
_AMOUNTS = "age edad birth nacimiento birthyear size"
_SAMPLING = "sample sampling survey design pw fnlwgt muestral muestreo ponderador expansion"


def propose(data: Any, settings: Settings) -> list[Guess]:
    source = open_source(data, settings)
    if isinstance(source, Engine):
        raise source.keeps_its_rows("init")
    left = profiles(source, settings)
    if not left:
        raise DataError(f"{source.title} has no column with different values. Export it again.")

    def pick(option: str) -> tuple[list[Profile], str]:
        ranked = likeliest(option, left)
        left[:] = [column for column in left if not any(column is c for c in ranked[:1])]
        return ranked[:1], _other_candidates(ranked[1:])

    outcomes: list[Profile] = []
    scores: list[Profile] = []
    if is_other_task := bool(guesses := _other_task(left)):
        named = {name for guess in guesses for name in np.ravel(guess.value).tolist()}
        left[:] = [column for column in left if column.name not in named]
    else:
        outcomes, others = pick("outcome")
        scores, other_scores = pick("score")
        if outcomes and scores and _is_unrelated(outcomes[0], scores[0]):
            left.append(outcomes.pop())
        guesses = _outcome(outcomes, others)
        guesses += _score(scores, other_scores, pick("prediction")[0])
    for column in pick("date")[0]:
        guesses.append(Guess("date", column.name, "The day of each case; --period picks a month."))
    guesses += _identifiers(likeliest("id", left), source, settings)
    guesses += map(_weight, pick("weight")[0])
    guesses += [] if is_other_task else _grade(left, scores)
    taken = [guess.value for guess in guesses if guess.key == "grade" and guess.is_set]
    guesses += _groups(likeliest("group", left, taken), source)
    if is_other_task:
        why = "Your own word for the cases. This is only an example."
        return [*guesses, Guess("nouns", {"cases": "orders"}, why, is_set=False)]
    return guesses + _words(outcomes)


def _other_task(columns: list[Profile]) -> list[Guess]:
    """A regression or several classes, unless a yes/no outcome and its score are plain to see."""
    outcomes, scores = likeliest("outcome", columns)[:1], likeliest("score", columns)[:1]
    is_named = any(c.is_named("outcome") and (len(c.answers) == 2 or c.is_yes_no) for c in outcomes)
    guesses = tasks.with_predictions(columns)
    used = {name for guess in guesses for name in np.ravel(guess.value).tolist()}
    if is_named and any(c.is_probability and c.name not in used for c in scores):
        return []
    return guesses or ([] if is_named or scores else tasks.for_baseline(columns))


def _is_unrelated(outcome: Profile, score: Profile) -> bool:
    """Nothing but its few values speaks for the column: not its name, nor the scores' level."""
    if outcome.is_named("outcome") or outcome.numbers is None:
        return False
    if len(outcome.answers) > 2:
        return True
    assert score.numbers is not None
    shares = np.unique(outcome.numbers, return_counts=True)[1] / len(outcome.numbers)
    return score.is_probability and bool(np.abs(shares - score.numbers.mean()).min() > 0.2)


def _weight(column: Profile) -> Guess:
    if column.has_word(_SAMPLING):
        return Guess("weight", column.name, "Sampling weights: each row stands for this many.")
    why = "Only if these are sampling weights, and not the weight of a person or a thing."
    return Guess("weight", column.name, why, is_set=False)


def _grade(columns: list[Profile], scores: list[Profile]) -> list[Guess]:
    named = likeliest("grade", columns)
    for column in (*named, *columns):
        if scores and not sounds_protected(column.name) and _cuts_the_score(column, scores[0]):
            why = "Rating grades: each of its values covers its own range of the score."
            return [Guess("grade", column.name, why)]
    why = "Only if these are the ordered grades that the model gives."
    return [Guess("grade", column.name, why, is_set=False) for column in named[:1]]


def _cuts_the_score(column: Profile, score: Profile) -> bool:
    """Whether its values follow one another along the score, but for a few overrides."""
    assert score.by_row is not None
    known = (column.codes >= 0) & ~np.isnan(score.by_row)
    if not 3 <= column.distinct <= min(MOST_LABELS, known.sum() / 10):
        return False
    codes, values = column.codes[known], score.by_row[known]
    ranges = sorted(np.quantile(values[codes == c], [0.05, 0.95]).tolist() for c in set(codes))
    return all(lower[1] <= upper[0] and lower != upper for lower, upper in pairwise(ranges))


def _groups(ranked: list[Profile], source: Source) -> list[Guess]:
    """Columns about who people are come first, and none of them is left out."""
    protected = [column for column in ranked if sounds_protected(column.name)]
    rest = [column for column in ranked if not sounds_protected(column.name)]
    room = max(_GROUPS_PROPOSED - len(protected), 2)
    groups, others = protected + rest[:room], _other_candidates(rest[room:])

    def names(columns: list[Profile]) -> list[str]:
        return sorted((c.name for c in columns), key=lambda name: positions_of(name, source.header))

    why = f"The audit looks within each value of these.{others}"
    numeric = [c for c in groups if c.numbers is not None and c.distinct > MOST_UNBANDED]
    amounts = names([column for column in numeric if _holds_amounts(column)])
    codes = [name for name in names(numeric) if name not in amounts]
    details = [
        Guess(
            "protected",
            names(protected),
            "About who people are: audited, but no cut-off or correction by them is proposed. "
            "Move a name to `not_protected` if it is not.",
        ),
        Guess("bands", amounts, "Numbers that look like amounts, to be cut into bands."),
        Guess("no_bands", codes, "Numbers that look like codes: each is a group of its own."),
    ]
    return [Guess("groups", names(groups), why, bool(groups)), *(g for g in details if g.value)]


def _holds_amounts(column: Profile) -> bool:
    assert column.numbers is not None
    return column.has_word(_AMOUNTS) or bool(np.any(column.numbers % 1))


def _words(outcomes: list[Profile]) -> list[Guess]:
    found = subject_of(outcomes[0].name) if outcomes else None
    subject, language = found or (EXAMPLE, "en")
    helps = 'Whether a yes helps ("good") or harms ("bad") whoever gets it. Only you can tell.'
    nouns = "Your own words for the cases, the outcome and what is done after a yes. These are " + (
        "guessed from the outcome's name." if found else "only an example."
    )
    guesses = [Guess("yes_is", subject.yes_is, helps, is_set=False)]
    if language != "en":
        why = "The report's language, which the nouns must be in."
        guesses.append(Guess("language", language, why, is_set=False))
    return [*guesses, Guess("nouns", subject.nouns(language), nouns, is_set=False)]


def _other_candidates(columns: list[Profile]) -> str:
    return f" Other candidates: {listed([c.name for c in columns], 4)}." if columns else ""


def _outcome(found: list[Profile], others: str) -> list[Guess]:
    if not found:
        why = (
            "What really happened. No column looks like it. Without it, only decisions are audited."
        )
        return [Guess("outcome", "", why, is_set=False)]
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


def _identifiers(ranked: list[Profile], source: Source, settings: Settings) -> list[Guess]:
    """A table may name both the case and the customer who has several."""
    holders = [column for column in ranked if column.has_word(CASE_HOLDERS)]
    others = [column for column in ranked if not column.has_word(CASE_HOLDERS)]
    found: dict[str, Guess] = {}
    for column in (*holders[:1], *others[:1]):
        guess = _identifier(source, column.name, settings)
        # Beside a customer who comes once, a shop or a product that repeats is no cluster.
        if not found or guess.key == "ids":
            found.setdefault(guess.key, guess)
    return list(found.values())


def _identifier(source: Source, name: str, settings: Settings) -> Guess:
    # The whole column, as repeats may lie beyond the sample.
    identity = read_keys(read_table(source, settings, [("id", name)]).columns["id"])
    if len(identity.values) < np.count_nonzero(identity.codes >= 0):
        return Guess("cluster", name, "Its values repeat: rows that share one are not independent.")
    return Guess("ids", [name], "Different in every row, so a repeated row would count once.")
