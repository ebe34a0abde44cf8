"""The questions that an audit asks, in order. Each is asked where its needs are met."""

from collections.abc import Iterator

from report_gen.cores import in_threads
from report_gen.pipeline.questions import (
    abstention,
    approval,
    causes,
    challenger,
    cutoffs,
    grades,
    groups,
    history,
    multiclass,
    refits,
    regression,
    remedies,
    selection,
    validation,
    weak_spots,
)
from report_gen.pipeline.questions.study import Answer, Question, Study

QUESTIONS = (
    Question("groups", ("binary",), groups.measure, is_slow=True),
    Question("calibration", ("binary",), groups.measure_calibration),
    Question("groups", ("regression",), regression.measure_groups, is_slow=True),
    Question("intervals", ("regression",), regression.measure_intervals),
    Question("groups", ("class",), multiclass.measure_groups, is_slow=True),
    Question("abstention", ("multiclass",), multiclass.measure_sets),
    Question("estimates", ("amount",), regression.measure_estimates),
    Question("selection", ("decision",), selection.measure),
    Question("grades", ("binary", "grade"), grades.measure),
    Question("validation", ("binary", "score"), validation.measure),
    Question("cutoffs", ("binary",), cutoffs.measure),
    Question("abstention", ("binary",), abstention.measure),
    Question("challenger", ("challenger",), challenger.measure, is_slow=True),
    Question("weak_spots", ("outcomes", "search"), weak_spots.measure, is_slow=True),
    Question("causes", (), causes.measure, is_slow=True),
    Question("history", (), history.measure, waits=True),
    Question("refits", ("model",), refits.measure, waits=True),
    Question("remedies", ("binary",), remedies.measure),
    Question("remedies", ("regression",), remedies.measure_by_loss),
    Question("remedies", ("multiclass",), remedies.measure_by_loss),
    Question("approval", (), approval.measure),
)


def answers(study: Study) -> Iterator[tuple[str, Answer]]:
    """The key and the answer of each question that applies, in order."""
    asked = [question for question in QUESTIONS if all(map(study.offers, question.needs))]
    at_once = [question for question in asked if not question.waits]
    at_once.sort(key=lambda question: not question.is_slow)
    # Clusters take about twice the working memory, unless only a few are sampled.
    cases = study.scored.population
    sample = cases.cluster.sample if cases.cluster else None
    is_light = cases.cluster is None or (sample is not None and 10 * len(sample.rows) < len(cases))
    rows = len(cases) * (1 if is_light else 2)
    found = in_threads(lambda question: question.measure(study), at_once, rows=rows)
    ready = dict(zip(at_once, found, strict=True))
    for question in asked:
        yield question.key, question.measure(study) if question.waits else ready[question]
