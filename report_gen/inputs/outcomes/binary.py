"""A yes/no outcome, or one class against the rest, with its scores and decisions."""

import numpy as np

from report_gen.cases import Binary, Column
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean import unknown
from report_gen.inputs.clean.amounts import read_scores
from report_gen.inputs.outcomes.reading import ParsedOutcome
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.outcomes import Answers, answer_key, class_key, read_answers
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.roles import Request
from report_gen.inputs.table import RawTable
from report_gen.settings import Settings
from report_gen.stats.arrays import Ints

_YES_NO = {"0": 0, "1": 1}


def read(table: RawTable, request: Request, month: Column | None) -> ParsedOutcome:
    settings, reading, outcomes = request.settings, ParsedOutcome(), None
    reading.facts["positive"] = settings.positive or "1"
    if cells := table.pop("outcome"):
        outcomes, positive = _answers(cells, settings)
        _check_outcomes(outcomes, positive, settings)
        codes = outcomes.coded({key: int(key == positive) for key in outcomes.spellings})
        reading.columns["outcome"] = Binary(codes == 1)
        reading.note_missing_outcomes(codes)
        others = [text for key, text in outcomes.spellings.items() if key != positive]
        reading.facts["positive"] = outcomes.spellings.get(positive, settings.positive or positive)
        reading.facts["negative"] = others[0] if len(others) == 1 else None
    if cells := table.pop("score"):
        score = read_scores(cells, settings, settings.threshold, month)
        reading.columns["score"], reading.faults["blank-score"] = score, np.isnan(score)
    if cells := table.pop("challenger"):
        threshold = settings.challenger_threshold
        reading.columns["challenger"] = read_scores(cells, settings, threshold, month)
    if (cells := table.pop("prediction")) and request.table != "calibration":
        codes = _decisions(cells, outcomes, settings)
        reading.columns["prediction"], reading.faults["blank-prediction"] = codes == 1, codes < 0
    return reading


def _is_against_the_rest(settings: Settings) -> bool:
    return settings.task == "binary" and settings.positive is not None


def _answers(cells: Cells, settings: Settings) -> tuple[Answers, str]:
    """The column's answers, and the key of the yes. As classes, `F` and `N` are not both a no."""
    settings = unknown.for_column(cells.name, settings)
    answers = read_answers(cells, settings)
    if settings.positive is None:
        return answers, "1"
    if _is_against_the_rest(settings):
        positive = _key_among_classes(settings.positive)
        classes = read_answers(cells, settings, _key_among_classes, [positive])
        are_letters = all(map(_is_letter, classes.spellings))
        if len((classes if are_letters else answers).spellings) > 2 or positive == "none":
            return classes, positive
    return answers, answer_key(settings.positive)


def _is_letter(key: str) -> bool:
    return len(key) == 1 and key.isalpha()


def _key_among_classes(text: str) -> str:
    return key if _is_letter(key := class_key(text)) else answer_key(text)


def _check_outcomes(outcomes: Answers, positive: str, settings: Settings) -> None:
    cells, spellings = outcomes.cells, outcomes.spellings
    if len(spellings) > 2 and not _is_against_the_rest(settings):
        likeliest = sorted(spellings, key=lambda key: (key != positive, key not in _YES_NO))
        raise cells.fault(
            outcomes.rows_outside(likeliest[:2]),
            f"is a third outcome: the column has {listed(list(spellings.values()))}. Correct the "
            "row, or name each value that means not known yet with --unknown. If all are real "
            "outcomes, audit one against the rest with --task binary and --positive, or all of "
            "them with --task multiclass or --task regression.",
        )
    if {*spellings, positive} <= _YES_NO.keys():
        return
    seen = listed(sorted(spellings.values()))
    if settings.positive is None and len(spellings) == 1:
        raise DataError(f"{cells.title} is always {seen}. An audit needs both outcomes.")
    if settings.positive is None:
        raise SettingsError(f"{cells.title} has {seen}. Say which is the yes, with --positive.")
    if spellings and positive not in spellings:
        raise SettingsError(
            f"--positive {quoted(settings.positive)} never occurs in {cells.title}, "
            f"which has {seen}."
        )


def _decisions(cells: Cells, outcomes: Answers | None, settings: Settings) -> Ints:
    """In the outcome's own words, or else as yes and no."""
    decisions, positive = _answers(cells, settings)
    if outcomes and len(outcomes.spellings) > 2 and settings.positive:
        # Of several classes, the model may predict only two.
        positive, own = (
            _key_among_classes(settings.positive),
            unknown.for_column(cells.name, settings),
        )
        classes = read_answers(cells, own, _key_among_classes, outcomes.spellings)
        if not classes.spellings.keys() <= {"y", "n"} or {"y", "n"} & outcomes.spellings.keys():
            decisions = classes
    seen = decisions.spellings
    in_own_words = {key: int(key == positive) for key in seen}
    if seen.keys() <= _YES_NO.keys():
        return decisions.coded(in_own_words if positive in _YES_NO else _YES_NO)
    if outcomes and outcomes.spellings:
        texts = outcomes.spellings.values()
        words = {*map(answer_key, texts), *map(_key_among_classes, texts)}
        if _is_against_the_rest(settings) and 2 * len(seen.keys() & words) > len(seen):
            words = set(seen)  # a class can be predicted, and never come
    elif len(seen) <= 2 or _is_against_the_rest(settings):
        if len(seen) > 1 or settings.positive is None:
            _check_outcomes(decisions, positive, settings)
        words = set(seen)
    else:
        words = set(sorted(seen, key=lambda key: key != positive)[:2])
    likeliest = max(words, set(_YES_NO), key=lambda keys: len(seen.keys() & keys))
    if (wrong := decisions.rows_outside(likeliest)).any():
        raise cells.fault(
            wrong,
            f"is not a decision: the column has {listed(list(seen.values()))}. "
            "--prediction takes the outcome's two values, or 1 and 0. Name a value that means no "
            "decision with --unknown, and give a column of scores as --score.",
        )
    return decisions.coded(in_own_words)
