"""Time report-gen against its peers and its targets, and print Markdown.

    python benchmarks/speed.py [--seed N] [--repeats N] [--rows N] [PART ...]

Every figure is of a whole process. Targets are judged by wall time, so keep the machine quiet.
The exit code is 1 where one is missed. features.py, beside this, times each feature.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import environments
from timing import (
    COMMAND,
    MODEL_COLUMNS,
    TIMING_HEADS,
    WORK,
    Command,
    Timing,
    add_options,
    audit,
    finished_run,
    medians,
    model_files,
    once,
    prepare,
    print_table,
    table_file,
)

MILLION = 1_000_000
SIZES = (750, 100_000, MILLION)
MODELS = 20
FAR_BEHIND = 2
JSON, PDF = "report-gen, JSON", "report-gen, PDF"
RIVALS = {JSON: ("fairlearn", "aequitas"), PDF: ("evidently", "deepchecks")}
MOST_FOR_A_PDF = {750: 0.4, MILLION: 1 / 8}
"""Of a rival's time. Everywhere else the target is a third."""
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
        return [self.what, f"{self.found:.3f}", by_cpu, f"{self.most:.3g}", verdict]


def ratio(what: str, ours: Timing, others: list[Timing], most: float) -> Target:
    """Against the fastest of the others."""
    wall, cpu = min(other.wall for other in others), min(other.cpu for other in others)
    return Target(what, ours.wall / wall, most, ours.cpu / cpu)


def show(title: str, timings: Mapping[str, Timing]) -> None:
    rows = ([name, *timing.cells()] for name, timing in timings.items())
    print_table(title, ("Run", *TIMING_HEADS), rows)


def against(
    rivals: Mapping[str, Sequence[str]],
    commands_at: Callable[[int], dict[str, Command]],
    what: str,
    given: argparse.Namespace,
) -> Iterator[Target]:
    """Each of our formats against the faster of its rivals, at each size.

    A rival that falls far behind the other is left out at larger sizes, where it takes minutes.
    """
    behind: set[str] = set()
    names = [name for names in rivals.values() for name in names]
    for name in names:
        environments.install(name)
    print("\nPeers: " + ", ".join(map(environments.pinned, names)))
    for size in given.rows or SIZES:
        commands = {name: c for name, c in commands_at(size).items() if name not in behind}
        timings = medians(commands, given.repeats)
        show(f"{what}, {size:,} rows", timings)
        for ours, candidates in rivals.items():
            theirs = [name for name in candidates if name in timings]
            fastest = min(timings[name].wall for name in theirs)
            behind |= {name for name in theirs if timings[name].wall > FAR_BEHIND * fastest}
            most = MOST_FOR_A_PDF.get(size, 1 / 3) if ours == PDF else 1 / 3
            title = f"{what}, {size:,} rows: {ours} over {' or '.join(theirs)}"
            yield ratio(title, timings[ours], [timings[name] for name in theirs], most)


def of_task(task: str, given: argparse.Namespace) -> Iterator[Target]:
    """Only a yes/no model has peers that write figures alone."""
    rivals = RIVALS if task == "binary" else {PDF: RIVALS[PDF]}

    def commands_at(size: int) -> dict[str, Command]:
        data = table_file(size, given.seed, task=task)
        commands = {ours: audit(data, option, task=task) for ours, option in FORMATS.items()}
        commands |= {name: environments.command(name, data) for name in rivals.get(JSON, ())}
        return commands | {name: environments.command(name, task, data) for name in rivals[PDF]}

    return against(rivals, commands_at, task.capitalize(), given)


def unlabelled(given: argparse.Namespace) -> Iterator[Target]:
    def commands_at(size: int) -> dict[str, Command]:
        reference = table_file(size, given.seed)
        data = table_file(size, given.seed + 1000, part="unlabelled")
        return {
            JSON: audit(data, FORMATS[JSON], f"--reference={reference}"),
            "nannyml": environments.command("nannyml", reference, data),
        }

    return against({JSON: ["nannyml"]}, commands_at, "Without outcomes", given)


def samples(given: argparse.Namespace) -> Iterator[Target]:
    for size in given.rows or [10 * MILLION]:
        data = table_file(size, given.seed, wide=True, part="sample")
        options = {
            "Neither": [],
            "`--cluster`": ["--cluster=customer"],
            "`--weight`": ["--weight=weight"],
        }
        commands = {name: audit(data, FORMATS[JSON], *more) for name, more in options.items()}
        timings = medians(commands, given.repeats)
        show(f"Clusters and weights, {size:,} rows", timings)
        neither = timings.pop("Neither")
        for name, timing in timings.items():
            yield ratio(f"{name}, {size:,} rows, over neither", timing, [neither], 2)
            yield Target(f"{name}, GB at {size:,} rows", timing.megabytes / 1000, 1.5)


def decide(given: argparse.Namespace) -> Iterator[Target]:
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        run = finished_run(table_file(SIZES[1], given.seed), Path(scratch))
        data = table_file(MILLION, given.seed, wide=True)
        timing = once([COMMAND, "decide", run, data, "--to=a.csv", "--per-group=segment"])
    show("New rows", {"`decide`, 1 million rows of 15 columns": timing})
    yield Target("`decide`, GB at 1 million rows", timing.megabytes / 1000, 0.4)


def digest(given: argparse.Namespace) -> Iterator[Target]:
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        apart, together = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        size = (given.rows or SIZES)[0]
        runs = [
            once([COMMAND, "run", f"--config={file}"])
            for file in model_files(MODELS, size, given.seed, apart)
        ]
        at_once = once([COMMAND, "digest", *model_files(MODELS, size, given.seed, together)])
    walls, cpus, peaks = zip(*runs, strict=True)
    one_by_one = Timing(sum(walls), sum(cpus), max(peaks))
    show(f"{MODELS} models of {size:,} rows", {"A run for each": one_by_one, "`digest`": at_once})
    yield ratio(f"A digest of {MODELS} models over their runs", at_once, [one_by_one], 1 / 3)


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
        "No `--score`": [COMMAND, "run", data, "--outcome=outcome"],
    }
    timings = medians(helps, given.repeats) | medians(mistakes, given.repeats, exits=[2])
    show("Answers at once", timings)
    for name, timing in timings.items():
        yield Target(f"{name}, seconds", timing.wall, 0.3, timing.cpu)


PARTS = {task: partial(of_task, task) for task in MODEL_COLUMNS} | {
    part.__name__: part for part in (unlabelled, rows, samples, groups, decide, digest, startup)
}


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
