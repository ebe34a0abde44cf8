"""The figures that an approval rule is judged on. A missing one says why, and never passes."""

from collections.abc import Mapping

from msgspec.structs import replace

from report_gen.declarations import METRICS, task_of
from report_gen.declarations.multiclass import RULED_BY_CLASS
from report_gen.errors import SettingsError
from report_gen.results import Audit, Estimate, Figure, FigureIndex, Group, Unavailable
from report_gen.results.figures import At, distinct_groups
from report_gen.results.ledger import RARE
from report_gen.results.questions.challenger import SHARED
from report_gen.settings import Rule
from report_gen.settings.rule_checks import is_on_classes, is_on_grades


def figures_for(rule: Rule, audit: Audit, index: FigureIndex) -> list[tuple[Figure, int]]:
    """One figure for each group that the rule is about, with the group's number of cases."""
    analysis = METRICS[rule.metric].ruled_in
    assert analysis is not None
    if is_on_classes(rule, audit.settings):
        return _of_classes(rule, audit, index)
    _check_task(rule, audit, index, analysis)
    if is_on_grades(rule, audit.settings):
        return _of_grades(rule, audit, index)
    if analysis == "drift":
        at: At = {"column": rule.columns[0]} if rule.columns else {}
        figure = index.row({}, analysis, at).get(rule.metric)
        return [(figure or _missing(rule, {}, "needs-reference"), _size(index, {}, analysis))]
    return [
        (_of_group(rule, audit, index.row(group, analysis), group), _size(index, group, analysis))
        for group in _groups(rule, audit, analysis)
    ]


def _of_group(rule: Rule, audit: Audit, figures: Mapping[str, Figure], group: Group) -> Figure:
    if RARE in group.values():  # many tiny groups pooled, of which any one may fall short
        return _missing(rule, group, "too-few-cases")
    return figures.get(rule.metric) or _missing(rule, group, _why_missing(rule, audit))


def _check_task(rule: Rule, audit: Audit, index: FigureIndex, analysis: str) -> None:
    needs, task = METRICS[rule.metric].needs, audit.scoring.task
    is_measured = rule.metric in index.row({}, analysis) or analysis == "drift"
    if task == "multiclass" and rule.metric in RULED_BY_CLASS and not METRICS[rule.metric].also:
        raise SettingsError(
            f"Among several classes, {rule.metric} is a figure of each class. Give that rule "
            f"each = {audit.settings.outcome!r}, the outcome column."
        )
    if needs and task_of(needs) != task and audit.data.has_outcomes and not is_measured:
        raise SettingsError(f"A {task} model has no {rule.metric}. Correct that rule, or --task.")


def _groups(rule: Rule, audit: Audit, analysis: str) -> list[Group]:
    analyses = analysis, "performance", "selection"
    sized = [f for f in audit.estimates if f.metric == "cases" and f.analysis in analyses]
    # A group whose every row was left out has no figures, and must not pass unseen.
    groups = [{}, *(f.group for f in sized), *(e.group for e in audit.data.left_out if e.cases)]
    # Cases that are pooled only to guard other reports belong to groups that are listed anyway.
    pools = {(c.column, RARE) for c in audit.data.groups if RARE not in c.labels}
    groups = [group for group in groups if pools.isdisjoint(group.items())]
    named = distinct_groups(group for group in groups if group.keys() == set(rule.columns))
    if not named:
        raise SettingsError(
            f"The rule on {rule.metric} is for each {' and '.join(rule.columns)}, which have too "
            "many combinations to measure. Name coarser columns."
        )
    return named


def _of_grades(rule: Rule, audit: Audit, index: FigureIndex) -> list[tuple[Figure, int]]:
    if audit.grades is None:
        return [(_missing(rule, {}, _why_missing(rule, audit)), 0)]
    found: list[tuple[Figure, int]] = []
    for grade in audit.grades.order:
        group = {rule.columns[0]: grade}
        figure = index.row({}, "grades", {"grade": grade}).get(rule.metric)
        size = index.estimate("cases", {}, "grades", {"grade": grade})
        figure = replace(figure, group=group) if figure else _missing(rule, group, "too-few-cases")
        found.append((figure, size.n if size else 0))
    return found


def _of_classes(rule: Rule, audit: Audit, index: FigureIndex) -> list[tuple[Figure, int]]:
    if audit.scoring.task != "multiclass":
        raise SettingsError(
            f"The rule on {rule.metric} is for each value of the outcome, which only a model of "
            "several classes has. Name a group column."
        )
    found: list[tuple[Figure, int]] = []
    for label in audit.data.classes:
        group, at = {rule.columns[0]: label}, At({"class": label})
        figure = index.row(at=at).get(rule.metric) or index.row({}, "selection", at).get(
            rule.metric
        )
        figure = replace(figure, group=group) if figure else _missing(rule, group, "needs-outcomes")
        found.append((figure, figure.n if isinstance(figure, Estimate) else 0))
    return found


def _size(index: FigureIndex, group: Group, analysis: str) -> int:
    places = (analysis, SHARED), (analysis, None), ("performance", None)
    sizes = (index.estimate("cases", group, *place) for place in places)
    return next((size.n for size in sizes if size), 0)


def _why_missing(rule: Rule, audit: Audit) -> str:
    declared = METRICS[rule.metric]
    if not audit.data.has_outcomes and declared.ruled_in != "selection":
        return "needs-outcomes"
    return "no-cases" if declared.applies_to(audit.scoring.kind) else f"needs-{declared.needs}"


def _missing(rule: Rule, group: Group, reason: str) -> Unavailable:
    return Unavailable("approval", group, {}, rule.metric, None, reason)
