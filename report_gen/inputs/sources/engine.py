"""Sources whose rows stay where they are. They are asked only for tallies."""

from __future__ import annotations

import importlib.util
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from report_gen.errors import DataError, ReportGenError, SettingsError, first_line
from report_gen.inputs.sources.base import NO_HINTS, Hints, Source


class Engine(Source):
    engine: str
    """What it is called in messages and in the report."""

    @abstractmethod
    def select(self, places: Mapping[str, int]) -> Any:
        """A lazy frame of these columns under names of ours, which need no quoting."""

    def close(self) -> None:
        """Lets go of what `select` needed."""

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            yield
        except ReportGenError:
            raise
        except Exception as error:  # each driver has errors of its own
            cause = first_line(self.explain(error))
            raise DataError(f"{self.engine} could not tally {self.title}: {cause}") from None
        finally:
            self.close()

    def explain(self, error: Exception) -> str:
        return str(error).strip() or type(error).__name__

    def keeps_its_rows(self, what: str) -> SettingsError:
        return SettingsError(
            f"{what} needs the rows themselves, and {self.engine} hands over only tallies of "
            f"{self.name or 'the table'}. Export the rows, or a sample of them, to one file."
        )

    def read(self, positions: Sequence[int], hints: Hints = NO_HINTS) -> list[pa.ChunkedArray]:
        self.close()
        raise self.keeps_its_rows("`decide`, like `errors` or an array in place of a column,")

    def sample(self, rows: int) -> list[pa.ChunkedArray]:
        return []


class Spark(Engine):
    engine = "Spark"

    def __init__(self, frame: Any) -> None:
        require("A PySpark DataFrame", "spark", "narwhals")
        if frame.isStreaming:
            raise SettingsError("A streaming DataFrame has no end. Read its table with spark.read.")
        self._frame, self.header = frame, list(frame.columns)

    def select(self, places: Mapping[str, int]) -> Any:
        numbered = self._frame.toDF(*(f"_{place}" for place in range(len(self.header))))
        return numbered.select([numbered[f"_{at}"].alias(name) for name, at in places.items()])

    def explain(self, error: Exception) -> str:
        in_java = getattr(error, "java_exception", None)
        return str(in_java.toString()) if in_java else super().explain(error)


def require(what: str, extra: str, *modules: str) -> None:
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise SettingsError(
            f"{what} needs the extra {extra!r}, as {missing[0]} is not installed. "
            f"In report-gen's folder, run: pip install '.[{extra}]'"
        )
