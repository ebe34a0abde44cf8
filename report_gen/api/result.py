from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from report_gen import report
from report_gen.errors import SettingsError
from report_gen.inputs.arrays import as_given, with_arrays
from report_gen.pipeline.restyle import LOOK, restyled
from report_gen.pipeline.sources import Sources
from report_gen.publish import disk
from report_gen.publish.manifest import refuse_run_folder
from report_gen.results import Audit, Finding
from report_gen.results.questions.causes import Cause
from report_gen.results.questions.remedies import Remedy
from report_gen.results.tables import wide_rows
from report_gen.results.verdict import Verdict
from report_gen.settings import FORMATS, load_settings
from report_gen.settings.options import READING

if TYPE_CHECKING:
    import pandas as pd

_SAID = "score", "prediction", "class_scores"
_FOR_NEW_ROWS = (*_SAID, "top", "trust_model", *READING)


@dataclass(frozen=True, repr=False)
class Result:
    """A finished audit."""

    audit: Audit
    _templates: str | None = None
    _sources: Sources = field(default=Sources(None), compare=False)
    _given: Any = field(default=None, compare=False)
    """The audited table as it was passed, before any arrays became its columns."""

    @property
    def findings(self) -> list[Finding]:
        """Every check's answer, whatever its status."""
        return self.audit.findings

    @property
    def flagged(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "flagged"]

    @property
    def verdict(self) -> Verdict:
        """`fault`, `uneven`, `unsure` or `sound`."""
        return self.audit.verdict

    @property
    def causes(self) -> list[Cause]:
        """What lies behind the flagged findings, in the report's order."""
        return list(self.audit.causes)

    @property
    def remedies(self) -> list[Remedy]:
        """What was tried, each with its gain on cases held back and whether it is recommended."""
        return list(self.audit.remedies)

    @property
    def exit_code(self) -> int:
        """0, or 4 where an approval rule is not met, or 5 where one is undecided."""
        return self.audit.exit_code

    def table(self, *columns: str, analysis: str = "performance") -> pd.DataFrame:
        """One row a group: of one column, of a pair, or with no column of all cases together."""
        import pandas as pd

        columns = tuple(map(str, columns))
        audited = [identity.column for identity in self.audit.data.groups]
        if len(columns) > 2 or not set(columns) <= set(audited):
            raise SettingsError(f"Name one or two of the audited columns: {audited}.")
        figures = [f for f in self.audit.estimates if f.group.keys() == set(columns)]
        rows = wide_rows(figure for figure in figures if figure.analysis == analysis)
        if not rows:
            there = sorted({figure.analysis for figure in figures})
            raise SettingsError(f"For {list(columns) or 'all cases'}, the analyses are {there}.")
        table = pd.DataFrame([row.values for row in rows])
        table = table.astype(dict.fromkeys(table.select_dtypes(object), float))
        places = list(dict.fromkeys(key for row in rows for key in row.at))
        keys = [[*(row.group[c] for c in columns), *map(row.at.get, places)] for row in rows]
        if names := [*columns, *places]:
            index = pd.MultiIndex.from_tuples(list(map(tuple, keys)), names=names)
            table.index = index if len(names) > 1 else index.get_level_values(0)
        return table

    def save(self, path: str | os.PathLike[str], **look: Any) -> Path:
        """Write a .pdf, .html, .xlsx or .json. `look` may set `language`, `short` and so on."""
        _only(look, LOOK, "save")
        path = Path(path)
        format = path.suffix.lower().lstrip(".")
        if format not in FORMATS:
            raise SettingsError(f"Name the file .{', .'.join(FORMATS)}, not {path.name!r}.")
        refuse_run_folder(path)
        audit, settings = restyled(self.audit, {"templates": self._templates} | look)
        templates = Path(settings.templates) if settings.templates else None
        disk.replace_file(path, report.render(audit, format, templates=templates))
        return path

    def decide(
        self,
        data: Any,
        *,
        remedy: str | None = None,
        hold_close_calls: bool = False,
        per_group: str | None = None,
        assured: bool = False,
        flagged_only: bool = False,
        model: Any = None,
        **options: Any,
    ) -> Any:
        """A copy of `data` with `recommendation`: yes, no, or empty for a close call held back.

        `remedy` is the key of one of `remedies`, or `best`. A correction adds `corrected_score`.
        """
        from report_gen.pipeline.commands.decide import Choice, decide_frame
        from report_gen.pipeline.commands.handing_back import collected

        _only(options, _FOR_NEW_ROWS, "decide")
        stored = self.audit.settings.for_new_rows()
        said = {key: options[key] for key in _SAID if options.get(key) is not None}
        reading = load_settings({key: options.get(key) for key in READING})
        positive = self.audit.data.positive or None
        data = collected(data)
        frame, names = with_arrays(data, said, positive=positive, settings=reading)
        settings = load_settings(options | names, base=stored)
        if self.audit.scoring.task == "binary":  # its decisions come beside its scores
            said.pop("prediction", None)
        model = self._sources.model if model is None and not said else model
        column = None if per_group is None else str(per_group)
        second = None if said else self._sources.challenger
        choice = Choice(column, assured, flagged_only, remedy, hold_close_calls, second)
        return decide_frame(self.audit, as_given(data, frame), settings, choice, model)

    def errors(
        self,
        data: Any = None,
        *,
        model: Any = None,
        train: Any = None,
        joins: Sequence[Any] = (),
        **options: Any,
    ) -> Any:
        """The rows behind the faults, worst first, with `cause` and `model_error`.

        Without `data` it reads the audited table again. A stored run needs that table, and any
        model or joined table that the audit had.
        """
        from report_gen.pipeline.commands.errors import errors_frame
        from report_gen.pipeline.commands.handing_back import collected

        _only(options, ("trust_model", *READING), "errors")
        known = self._sources
        sources = Sources(
            collected(known.data if data is None else data),
            train=known.train if train is None else train,
            model=known.model if model is None else model,
            joins=tuple(joins) or known.joins,
        )
        if sources.data is None:
            raise SettingsError("A stored run keeps no rows. Pass errors() the audited table.")
        like = as_given(self._given, sources.data) if data is None else sources.data
        return errors_frame(self.audit, sources, options, like)

    def __repr__(self) -> str:
        return report.summary(self.audit)

    def _repr_html_(self) -> str:
        return report.notebook(self.audit)


def _only(given: Iterable[str], allowed: Sequence[str], method: str) -> None:
    """Any other setting would be ignored, and its user would believe that it had been applied."""
    if other := [key for key in given if key not in allowed]:
        raise SettingsError(
            f"{method}() does not take {other[0]}: it uses the finished audit's settings. "
            f"Audit again to change them. It takes {', '.join(allowed)}."
        )
