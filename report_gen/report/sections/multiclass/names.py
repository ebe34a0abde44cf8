"""Each class's name and figures, as the sections look them up."""

from collections.abc import Sequence

from report_gen.report.view import THIN_FIGURE, View
from report_gen.results import Estimate, Group


def class_label(view: View, label: str | int, *, whole: bool = False) -> str:
    """A class's name, for a table or a chart."""
    return view.label({"": str(label)}, whole=whole)


def quoted(view: View, label: str | int) -> str:
    """A class's name in quotation marks, for a sentence."""
    return view.words.say("“{name}”", name=class_label(view, label))


def name_of(view: View, estimate: Estimate) -> str:
    return quoted(view, estimate.at["class"])


def of_class(
    view: View, metric: str, label: str | int, group: Group | None = None
) -> Estimate | None:
    return view.figures.estimate(metric, group, at={"class": label})


def of_classes(
    view: View, metric: str, group: Group | None = None, analysis: str = "performance"
) -> list[Estimate]:
    """One metric for each class that has it, in the classes' own order."""
    labels = view.audit.data.classes
    found = (view.figures.estimate(metric, group, analysis, {"class": c}) for c in labels)
    return list(filter(None, found))


def well_measured(estimates: Sequence[Estimate]) -> list[Estimate]:
    """The estimates from the lowest up, less those of rare classes, which are mostly luck."""
    return sorted((e for e in estimates if e.n >= THIN_FIGURE), key=lambda e: e.value)


def commonest(view: View) -> Estimate | None:
    """The share of the class that occurs most, which always answering it would get right."""
    return max(of_classes(view, "base_rate"), key=lambda share: share.value, default=None)
