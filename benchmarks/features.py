"""Time each feature, through the command and through Python, and print Markdown.

    python benchmarks/features.py [--seed N] [--repeats N] [--rows N] [--format F] [FEATURE ...]

Cut-offs and prediction sets are part of every audit: `json` has them as they are by default.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import (
    COMMAND,
    GROUPS,
    TIMING_HEADS,
    WORK,
    Command,
    add_options,
    audit,
    medians,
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

    def table(self, suffix: str = "csv", *, other: bool = False) -> Path:
        return table_file(self.rows, self.seed + 1000 * other, wide=True, suffix=suffix)

    def audit(self, suffix: str = "csv", format: str | None = None, **options: object) -> Doors:
        data, format = str(self.table(suffix)), format or self.format
        options = {"outcome": "outcome", "score": "score", "groups": list(GROUPS)} | options
        options = {key: value for key, value in options.items() if value is not None}
        return {
            "command": [COMMAND, "run", data, f"--format={format}", *_flags(options)],
            "Python": _python(f"report_gen.audit({data!r}, **{options!r}).save('a.{format}')"),
        }

    def render(self) -> Doors:
        run = self._finished_run()
        return {
            "command": [COMMAND, "render", run, "--language=en_GB"],
            "Python": _python(f"report_gen.load({run!r}).save('a.pdf', language='en_GB')"),
        }

    def decide(self) -> Doors:
        run, data = self._finished_run(), str(self.table(other=True))
        return {
            "command": [COMMAND, "decide", run, data, "--to=a.csv", "--per-group=segment"],
            "Python": _python(f"report_gen.decide({run!r}, {data!r}, per_group='segment')"),
        }

    def _finished_run(self) -> str:
        command = audit(self.table(), "--format=json", f"--out={self.scratch}")
        written = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return str(Path(written.splitlines()[0]).parent)


def _flags(options: dict[str, object]) -> Iterator[str]:
    for key, value in options.items():
        if isinstance(value, list):
            yield from (f"--{key.removesuffix('s')}={each}" for each in value)
        else:
            yield f"--{key.replace('_', '-')}={value}"


def _python(code: str) -> Command:
    return [sys.executable, "-c", f"import report_gen; {code}"]


FEATURES: dict[str, Callable[[Trial], Doors]] = {
    "json": lambda t: t.audit(format="json"),
    "pdf": lambda t: t.audit(format="pdf"),
    "html": lambda t: t.audit(format="html"),
    "excel-out": lambda t: t.audit(format="xlsx"),
    "excel-in": lambda t: t.audit("xlsx"),
    "parquet": lambda t: t.audit("parquet"),
    "ids": lambda t: t.audit(ids=["case"]),
    "clusters": lambda t: t.audit(cluster="customer"),
    "cut-offs": lambda t: t.audit(target_recall=0.9, value_per_positive=40, cost_per_yes=15),
    "sets": lambda t: t.audit(coverage=0.9, calibration=str(t.table(other=True))),
    "refits": lambda t: t.audit(score=None, model="baseline", features=INPUTS),
    "history": lambda t: t.audit(date="day", period="2025-12", name="monthly"),
    "challenger": lambda t: t.audit(challenger="challenger"),
    "search": lambda t: t.audit(search=INPUTS),
    "decide": Trial.decide,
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
