"""Time report-gen against its peers and its targets, and print Markdown.

    python benchmarks/speed.py [--seed N] [--repeats N] [--rows N] [PART ...]

Every figure is of a whole process. Targets are judged by wall time, so keep the machine quiet.
The exit code is 1 where one is missed. features.py, beside this, times each feature.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import environments
from timing import (
    COMMAND,
    TIMING_HEADS,
    Timing,
    add_options,
    audit,
    medians,
    prepare,
    print_table,
    table_file,
)

MILLION = 1_000_000
SIZES = (750, 100_000, MILLION)
JSON, PDF = "report-gen, JSON", "report-gen, PDF"
RIVALS = {JSON: ("fairlearn", "aequitas"), PDF: ("evidently", "deepchecks")}
FORMATS = {JSON: "--format=json", PDF: "--format=pdf"}


class Target(NamedTuple):
    what: str
    found: float
    most: float
    by_cpu: float | None = None

    @property
    def is_met(self) -> bool:
        return self.found <= self.most

    def cells(self) -> list[str]:
        by_cpu = "" if self.by_cpu is None else f"{self.by_cpu:.2f}"
        verdict = "met" if self.is_met else "**missed**"
        return [self.what, f"{self.found:.2f}", by_cpu, f"{self.most:g}", verdict]


def ratio(what: str, ours: Timing, others: list[Timing], most: float) -> Target:
    """Against the fastest of the others."""
    wall, cpu = min(other.wall for other in others), min(other.cpu for other in others)
    return Target(what, ours.wall / wall, most, ours.cpu / cpu)


def show(title: str, timings: Mapping[str, Timing]) -> None:
    rows = ([name, *timing.cells()] for name, timing in timings.items())
    print_table(title, ("Run", *TIMING_HEADS), rows)


def peers(given: argparse.Namespace) -> Iterator[Target]:
    names = [name for rivals in RIVALS.values() for name in rivals]
    for name in names:
        environments.install(name)
    print("\nPeers: " + ", ".join(map(environments.pinned, names)))
    for rows in given.rows or SIZES:
        data = table_file(rows, given.seed)
        commands = {ours: audit(data, option) for ours, option in FORMATS.items()}
        commands |= {name: environments.command(name, data) for name in names}
        timings = medians(commands, given.repeats)
        show(f"{rows:,} rows", timings)
        for ours, rivals in RIVALS.items():
            what = f"{ours}, {rows:,} rows, over the faster of {' and '.join(rivals)}"
            most = 0.2 if ours == PDF and rows >= MILLION else 0.5
            yield ratio(what, timings[ours], [timings[name] for name in rivals], most)


def rows(given: argparse.Namespace) -> Iterator[Target]:
    small, large = (table_file(size, given.seed) for size in (MILLION, 10 * MILLION))
    for ours, option in FORMATS.items():
        commands = {"1 million": audit(small, option), "10 million": audit(large, option)}
        timings = medians(commands, given.repeats)
        show(f"Rows: {ours}", timings)
        one, ten = timings.values()
        yield ratio(f"{ours}, 10 million rows over 1 million", ten, [one], 12)
        yield Target(f"{ours}, GB at 1 million rows", one.megabytes / 1000, 0.6)
        yield Target(f"{ours}, GB at 10 million rows", ten.megabytes / 1000, 1.5)


def groups(given: argparse.Namespace) -> Iterator[Target]:
    for size in given.rows or SIZES[1:]:
        tables = {f"{n:,} groups": table_file(size, given.seed, groups=n) for n in (10, 1000)}
        for ours, option in FORMATS.items():
            commands = {name: audit(data, option) for name, data in tables.items()}
            timings = medians(commands, given.repeats)
            show(f"Groups: {ours}, {size:,} rows", timings)
            few, many = timings.values()
            yield ratio(f"{ours}, {size:,} rows, 1,000 groups over 10", many, [few], 3)


def startup(given: argparse.Namespace) -> Iterator[Target]:
    data = table_file(SIZES[0], given.seed)
    helps = {"`--help`": [COMMAND, "--help"], "`run --help`": [COMMAND, "run", "--help"]}
    mistakes = {
        "A misspelt option": audit(data, "--treshold=0.3"),
        "A wrong value": audit(data, "--coverage=80"),
        "No `--outcome`": [COMMAND, "run", data, "--score=score"],
    }
    timings = medians(helps, given.repeats) | medians(mistakes, given.repeats, exits=[2])
    show("Answers at once", timings)
    for name, timing in timings.items():
        yield Target(f"{name}, seconds", timing.wall, 0.3, timing.cpu)


PARTS = {part.__name__: part for part in (peers, rows, groups, startup)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time report-gen against its peers and targets.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    add_options(parser, repeats=5)
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    prepare()
    targets = [target for part in given.parts or PARTS for target in PARTS[part](given)]
    heads = "Target", "Found", "By CPU time", "At most", "Result"
    print_table("Targets", heads, (target.cells() for target in targets))
    sys.exit(not all(target.is_met for target in targets))


if __name__ == "__main__":
    main()
