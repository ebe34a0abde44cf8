"""Time each feature, through the command and through Python, and print Markdown.

    python benchmarks/features.py [--seed N] [--repeats N] [--rows N] [--format F] [FEATURE ...]

Causes, remedies, cut-offs and prediction sets are part of every audit: `json` has them as they are
by default, and `remedy` applies one to new rows.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import (
    COMMAND,
    MODEL_COLUMNS,
    TIMING_HEADS,
    WORK,
    Command,
    add_options,
    columns,
    finished_run,
    flags,
    medians,
    model_files,
    prepare,
    print_table,
    table_file,
)

SIZES = (2000, 1_000_000)
MOST_ROWS = {"excel-in": 100_000, "refits": 100_000}
INPUTS = ["spend", "tenure", "visits", "product"]

Doors = dict[str, Command]


@dataclass(frozen=True)
class Trial:
    rows: int
    seed: int
    format: str
    scratch: Path

    def table(self, suffix: str = "csv", *, other: bool = False, **kind: str) -> str:
        seed = self.seed + 1000 * other
        return str(table_file(self.rows, seed, wide=True, suffix=suffix, **kind))

    def audit(
        self,
        data: str | None = None,
        format: str | None = None,
        task: str = "binary",
        **options: object,
    ) -> Doors:
        data, format = data or self.table(task=task), format or self.format
        options = {key: v for key, v in (columns(task) | options).items() if v is not None}
        return {
            "command": [COMMAND, "run", data, f"--format={format}", *flags(options)],
            "Python": _python(f"report_gen.audit({data!r}, **{options!r}).save('a.{format}')"),
        }

    def render(self) -> Doors:
        run = self._finished_run()
        return {
            "command": [COMMAND, "render", run, "--language=en_GB"],
            "Python": _python(f"report_gen.load({run!r}).save('a.pdf', language='en_GB')"),
        }

    def decide(self, **options: str) -> Doors:
        run, data = self._finished_run(), self.table(other=True)
        return {
            "command": [COMMAND, "decide", run, data, "--to=a.csv", *flags(options)],
            "Python": _python(f"report_gen.decide({run!r}, {data!r}, **{options!r})"),
        }

    def errors(self) -> Doors:
        run, data = self._finished_run(), self.table()
        return {
            "command": [COMMAND, "errors", run, data, "--to=a.csv"],
            "Python": _python(f"report_gen.load({run!r}).errors({data!r})"),
        }

    def digest(self) -> Doors:
        files = list(map(str, model_files(len(MODEL_COLUMNS), self.rows, self.seed, self.scratch)))
        return {
            "command": [COMMAND, "digest", *files, "--out=output"],
            "Python": _python(f"report_gen.digest({files!r}, out='output')"),
        }

    def _finished_run(self) -> str:
        return str(finished_run(Path(self.table()), self.scratch))


def _python(code: str) -> Command:
    return [sys.executable, "-c", f"import report_gen; {code}"]


FEATURES: dict[str, Callable[[Trial], Doors]] = {
    "json": lambda t: t.audit(format="json"),
    "pdf": lambda t: t.audit(format="pdf"),
    "html": lambda t: t.audit(format="html"),
    "excel-out": lambda t: t.audit(format="xlsx"),
    "excel-in": lambda t: t.audit(t.table("xlsx")),
    "parquet": lambda t: t.audit(t.table("parquet")),
    "ids": lambda t: t.audit(ids=["case"]),
    "clusters": lambda t: t.audit(cluster="customer"),
    "cut-offs": lambda t: t.audit(target_recall=0.9, value_per_positive=40, cost_per_yes=15),
    "sets": lambda t: t.audit(coverage=0.9, calibration=t.table(other=True)),
    "refits": lambda t: t.audit(score=None, model="baseline", features=INPUTS),
    "history": lambda t: t.audit(date="day", period="2025-12", name="monthly"),
    "challenger": lambda t: t.audit(challenger="challenger"),
    "search": lambda t: t.audit(search=INPUTS),
    "regression": lambda t: t.audit(task="regression"),
    "classes": lambda t: t.audit(task="multiclass"),
    "weights": lambda t: t.audit(weight="weight"),
    "top": lambda t: t.audit(top="10%"),
    "grades": lambda t: t.audit(grade="grade"),
    "selection": lambda t: t.audit(t.table(part="unlabelled"), outcome=None, yes_is="good"),
    "reference": lambda t: t.audit(reference=t.table(other=True)),
    "estimates": lambda t: t.audit(t.table(part="unlabelled"), reference=t.table(other=True)),
    "join": lambda t: t.audit(
        t.table(part="unlabelled"), ids=["case"], joins=[t.table(part="outcomes")]
    ),
    "decide": lambda t: t.decide(per_group="segment"),
    "remedy": lambda t: t.decide(remedy="recalibrate"),
    "errors": Trial.errors,
    "digest": Trial.digest,
    "render": Trial.render,
}


def measure(given: argparse.Namespace, scratch: Path) -> Iterator[list[str]]:
    for name in given.features or FEATURES:
        for size in given.rows or SIZES:
            rows = min(size, MOST_ROWS.get(name, size))
            doors = FEATURES[name](Trial(rows, given.seed, given.format, scratch))
            timings = medians(doors, given.repeats).values()
            yield [name, f"{rows:,}", *(cell for timing in timings for cell in timing.cells())]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each feature through both doors.")
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"of {', '.join(FEATURES)}")
    parser.add_argument(
        "--format", default="json", help="what the features that are no format write"
    )
    add_options(parser, repeats=1)
    given = parser.parse_args()
    if not set(given.features) <= set(FEATURES):
        parser.error(f"the features are {', '.join(FEATURES)}")
    prepare()
    heads = [f"{door}: {head}" for door in ("Command", "Python") for head in TIMING_HEADS]
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        print_table("Features", ["Feature", "Rows", *heads], measure(given, Path(scratch)))


if __name__ == "__main__":
    main()
