"""What would mend it, what is that worth, and what marks the cases that it gets wrong?"""

from typing import Any

from msgspec.structs import replace

from report_gen.analyses.challenger.second import second_model
from report_gen.analyses.remedies.folds import Folds
from report_gen.analyses.remedies.marks import as_column, marks
from report_gen.analyses.tasks.binary.remedies.trials import BinaryTrials
from report_gen.analyses.tasks.multiclass.remedies import ClassTrials
from report_gen.analyses.tasks.regression.remedies import AmountTrials
from report_gen.cases import Amounts, ClassCases, Column
from report_gen.pipeline.questions.cutoffs import unrounded
from report_gen.pipeline.questions.refits import own_model_scores
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.results.questions.remedies import Mark
from report_gen.stats.arrays import Floats


def measure(study: Study) -> Answer:
    def try_remedies(audit: Audit) -> Audit:
        trials, challenge = BinaryTrials(study.cases, audit), audit.challenger
        is_usable = challenge and challenge.threshold is not None and not challenge.too_good
        second = None
        if challenge and is_usable and challenge.overall.standing != "reversed":
            second = second_model(study.cases, study.settings)
        remedies = trials.remedies(second, own_model_scores(study))
        figures = unrounded(study, trials.figures(remedies), "threshold")
        estimates, mistakes = audit.estimates + figures, _mistakes(study, trials)
        return replace(audit, remedies=remedies, mistakes=mistakes, estimates=estimates)

    return Answer(conclude=try_remedies)


def measure_by_loss(study: Study) -> Answer:
    """For amounts and for several classes, whose remedies are priced by each case's loss."""

    def try_remedies(audit: Audit) -> Audit:
        cases, mistakes = study.scored.cases, None
        assert isinstance(cases, Amounts | ClassCases)
        trials = (
            AmountTrials(cases, audit) if isinstance(cases, Amounts) else ClassTrials(cases, audit)
        )
        if cases.search or cases.features is not None:
            mistakes = trials.marks(_described_by(study, trials.bench.folds))
        return replace(audit, remedies=trials.remedies(own_model_scores(study)), mistakes=mistakes)

    return Answer(conclude=try_remedies)


def _mistakes(study: Study, trials: BinaryTrials) -> tuple[Mark, ...] | None:
    if not study.cases.search and study.cases.features is None:
        return None
    folds = trials.bench.folds
    columns, positive, yes = _described_by(study, folds), folds.cases.positive, folds.cases.decision
    return (
        *marks(folds, columns, "false_negatives", positive & ~yes, positive & yes),
        *marks(folds, columns, "false_positives", ~positive & yes, ~positive & ~yes),
    )


def _described_by(study: Study, folds: Folds[Any]) -> dict[str, Column | Floats]:
    """The model's features and the searched columns, for the dealt cases."""
    columns: dict[str, Column | Floats] = {}
    if (features := folds.cases.features) is not None:
        modelled = study.scored.modelled
        used = modelled.facts.features if modelled else list(map(str, features.columns))
        for name, values in features.rename(columns=str).items():
            if name in used:
                columns[str(name)] = as_column(str(name), values)
    audited = {group.name: group for group in folds.cases.groups if group.name in columns}
    return columns | audited | dict(folds.cases.search)
