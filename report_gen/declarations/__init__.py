"""Every metric and every check, declared once. Looking up an undeclared one raises."""

from typing import TypeVar

from report_gen.declarations import (
    abstention,
    causes,
    challenger,
    cutoffs,
    grades,
    groups,
    history,
    multiclass,
    refits,
    regression,
    selection,
    weak_spots,
)
from report_gen.declarations.kinds import Check, Metric, ScoreKind, Task, task_of

__all__ = ["CHECKS", "METRICS", "Check", "Metric", "ScoreKind", "Task", "task_of"]

_MODULES = (
    groups,
    multiclass,
    regression,
    selection,
    grades,
    causes,
    cutoffs,
    abstention,
    challenger,
    weak_spots,
    refits,
    history,
)
_Declared = TypeVar("_Declared", Metric, Check)


class _Registry(dict[str, _Declared]):
    def __init__(self, tables: list[dict[str, _Declared]]) -> None:
        for table in tables:
            if twice := self.keys() & table.keys():
                raise LookupError(f"Declared twice: {', '.join(sorted(twice))}.")
            self.update(table)

    def __missing__(self, key: str) -> _Declared:
        raise LookupError(f"{key!r} is not declared in report_gen/declarations.")


METRICS: dict[str, Metric] = _Registry([getattr(q, "METRICS", {}) for q in _MODULES])
CHECKS: dict[str, Check] = _Registry([getattr(q, "CHECKS", {}) for q in _MODULES])
