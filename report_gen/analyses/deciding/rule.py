"""The yes/no rule that a request comes to."""

from dataclasses import dataclass, field, replace

from report_gen.analyses.deciding.request import Choice, chosen_remedy
from report_gen.errors import SettingsError
from report_gen.results import Audit, Estimate, FigureIndex
from report_gen.results.questions.causes import Correction
from report_gen.results.questions.cutoffs import CutOffRule, flagged_labels, own_rule, rule_at
from report_gen.results.questions.remedies import Remedy
from report_gen.results.tasks.binary import review_is_advised


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    threshold: float | None
    """Shared, as the user writes scores. None where the run's decisions were given."""
    sign: int
    is_todays: bool = True
    """The shared part is today's rule, so a model's own decisions stand for it."""
    by_prediction: bool = False
    """Today's decisions come with the new rows, as they did with the audited ones."""
    column: str | None = None
    own: dict[str, float] = field(default_factory=dict)
    """The thresholds of that column's groups, by label."""
    only_flagged: bool = False
    correction: Correction | None = None
    by_challenger: bool = False
    holds_close_calls: bool = False
    notices: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The group columns that the new rows need."""
        if self.column:
            return [self.column]
        return self.correction.columns if self.correction else []


def rule_for(audit: Audit, choice: Choice, *, by_model: bool = False) -> DecisionRule:
    """Refuses what the run cannot do. `by_model`: a model will score, and decide, the rows."""
    remedy, notices = chosen_remedy(audit, choice)
    rule = DecisionRule(
        threshold=audit.scoring.threshold, sign=audit.scoring.sign, notices=(*notices,)
    )
    holds = choice.hold_close_calls or (remedy is not None and remedy.key == "review")
    if remedy is None:
        rule = _as_asked(rule, audit, choice)
    elif remedy.key != "review":
        rule = _with_remedy(rule, audit, remedy)
    if rule.threshold is None and not rule.column:
        rule = replace(rule, by_prediction=bool(audit.settings.prediction and audit.cutoffs))
        if not (rule.by_prediction or (by_model and not audit.settings.prediction)):
            raise SettingsError(
                "This run took its decisions from --prediction or from the model, so it has no "
                "shared cut-off. Audit again with --threshold, or choose --per-group COL or "
                "--assured."
            )
    if holds and (rule.by_challenger or not (audit.abstention and audit.abstention.bar)):
        raise SettingsError(
            "Close calls cannot be held: this run has no band for the scores that decide. That "
            "takes probabilities, and enough cases for --coverage."
        )
    # A remedy was priced on every case, and the advice on close calls is about today's rule.
    return replace(rule, holds_close_calls=holds or (remedy is None and review_is_advised(audit)))


def _as_asked(rule: DecisionRule, audit: Audit, choice: Choice) -> DecisionRule:
    column, columns = choice.per_group, [identity.column for identity in audit.data.groups]
    if audit.cutoffs is None and (column or choice.assured):
        raise SettingsError(
            "This run audited decisions and no scores, so it has no cut-off of that kind to "
            "apply. Audit the model's scores with --score."
        )
    if column is not None and column not in columns:
        remedy = f"one of {', '.join(map(repr, columns))}" if columns else "one with --group first"
        raise SettingsError(f"The run has no cut-offs by {column!r}. Name {remedy}.")
    flagged = flagged_labels(audit.findings, column or "")
    if choice.flagged_only and not flagged:
        raise SettingsError(
            "--flagged-only needs --per-group with a column in which the run flagged a group for "
            "fewer positives found or more false alarms."
        )
    if audit.scoring.top and choice.assured:
        raise SettingsError(
            "--assured aims at a recall, and this run keeps to the budget of --top."
        )
    if audit.data.outcomes_only_for and (column or choice.assured):
        raise SettingsError(
            "Only one side of the cut-off has outcomes, so the run has no cut-offs for a recall."
        )
    name: CutOffRule = "even" if audit.scoring.top else "assured" if choice.assured else "observed"
    if column is not None:
        own = _own_thresholds(audit, column, name)
        own = {label: own[label] for label in own if label in flagged or not choice.flagged_only}
        return replace(rule, column=column, own=own, only_flagged=choice.flagged_only)
    if not choice.assured:
        return rule
    if found := FigureIndex(audit.estimates).estimate("threshold", {}, "thresholds", rule_at(name)):
        return replace(rule, threshold=found.value, is_todays=False)
    raise SettingsError("The run had too few positives for an assured cut-off. Omit --assured.")


def _with_remedy(rule: DecisionRule, audit: Audit, remedy: Remedy) -> DecisionRule:
    if remedy.column is not None:
        own = _own_thresholds(audit, remedy.column, own_rule(audit.settings))
        return replace(rule, column=remedy.column, own=own)
    if remedy.key == "recalibrate":
        rule = replace(rule, sign=1, correction=remedy.correction)
    elif remedy.key == "challenger":
        assert audit.challenger is not None
        sign = -1 if audit.challenger.lower_is_positive else 1
        rule = replace(rule, sign=sign, by_challenger=True)
    nobody = rule.sign * float("inf")
    threshold = nobody if remedy.threshold is None else remedy.threshold
    return replace(rule, threshold=threshold, is_todays=False)


def _own_thresholds(audit: Audit, column: str, rule: CutOffRule) -> dict[str, float]:
    return {
        figure.group[column]: figure.value
        for figure in audit.estimates
        if figure.metric == "threshold"
        and isinstance(figure, Estimate)
        and (list(figure.group), figure.at) == ([column], rule_at(rule))
    }
