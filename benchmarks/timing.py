"""Time whole processes.

This process must stay small, since Linux counts a parent's memory towards its child's peak.
So it imports no library, and tables are made in a process of their own.
Where a command starts further processes, its peak is that of the largest.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
COMMAND = Path(sys.executable).with_name("report-gen")
GROUPS = ("segment", "city", "channel")
MODEL_COLUMNS: dict[str, dict[str, object]] = {
    "binary": {"score": "score"},
    "regression": {"task": "regression", "prediction": "prediction"},
    "multiclass": {"class_scores": ["p_A", "p_B", "p_C", "p_D"]},
}
ENOUGH_SECONDS = 7
"""A command that has taken this long in all is not repeated further."""

Command = Sequence[str | Path]


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def cells(self) -> list[str]:
        return [f"{self.wall:.2f}", f"{self.cpu:.2f}", f"{self.megabytes:,.0f}"]


TIMING_HEADS = ("Wall s", "CPU s", "Peak MB")


def add_options(parser: argparse.ArgumentParser, repeats: int) -> None:
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other tables")
    parser.add_argument("--repeats", type=int, default=repeats, help="most runs of a command")
    parser.add_argument("--rows", type=int, action="append", help="a size in place of the usual")


def prepare() -> None:
    """Compiles our modules, as pip does for the peers, and says what machine this is."""
    WORK.mkdir(exist_ok=True)
    package = HERE.parent / "report_gen"
    subprocess.run([sys.executable, "-m", "compileall", "-q", package], check=True)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")


def table_file(
    rows: int,
    seed: int,
    *,
    groups: int = 4,
    wide: bool = False,
    task: str = "binary",
    part: str = "whole",
    suffix: str = "csv",
) -> Path:
    name = f"{task}-{'wide' if wide else 'plain'}-{part}-{rows}-{groups}-{seed}.{suffix}"
    path = WORK / "tables" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        options = [f"--groups={groups}", f"--seed={seed}", f"--task={task}", f"--part={part}"]
        options += ["--wide"] if wide else []
        subprocess.run([sys.executable, HERE / "rows.py", path, str(rows), *options], check=True)
    return path


def columns(task: str = "binary") -> dict[str, object]:
    """The options that name a table's columns, as keywords."""
    return {"outcome": "outcome", **MODEL_COLUMNS[task], "groups": list(GROUPS)}


def flags(options: Mapping[str, object]) -> Iterator[str]:
    for key, value in options.items():
        name = key.replace("_", "-")
        if isinstance(value, list):
            yield from (f"--{name.removesuffix('s')}={each}" for each in value)
        else:
            yield f"--{name}={value}"


def audit(data: Path, *options: str, task: str = "binary") -> Command:
    return [COMMAND, "run", data, *flags(columns(task)), *options]


def finished_run(data: Path, out: Path) -> Path:
    command = audit(data, "--format=json", f"--out={out}")
    written = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return Path(written.splitlines()[0]).parent


def model_files(count: int, rows: int, seed: int, folder: Path) -> list[Path]:
    """An audit.toml for each of several models, which take turns at the three tasks."""
    files = []
    for number, task in zip(range(count), cycle(MODEL_COLUMNS)):
        data = table_file(rows, seed + number // len(MODEL_COLUMNS), task=task)
        settings = {"name": f"Model {number + 1}", "data": str(data), **columns(task)}
        files.append(file := folder / f"model-{number + 1}.toml")
        file.write_text("".join(f"{key} = {json.dumps(v)}\n" for key, v in settings.items()))
    return files


def once(command: Command, exits: Sequence[int] = (0,)) -> Timing:
    """Runs in an empty folder, so that it can reuse nothing of an earlier run."""
    with tempfile.TemporaryDirectory(dir=WORK) as folder, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in exits:
            log.seek(0)
            sys.exit(
                f"{' '.join(map(str, command))}\nended with {process.returncode}:\n{log.read()}"
            )
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(wall, usage.ru_utime + usage.ru_stime, peak / 1e6)


def medians(
    commands: Mapping[str, Command], repeats: int, exits: Sequence[int] = (0,)
) -> dict[str, Timing]:
    """The commands take turns, so that a busy moment of the machine falls on all alike."""
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            if sum(run.wall for run in runs[name]) < ENOUGH_SECONDS:
                runs[name].append(once(command, exits))
    return {
        name: Timing(*map(statistics.median, zip(*timings, strict=True)))
        for name, timings in runs.items()
    }


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, each row as soon as it is known."""
    print(f"\n## {title}\n")
    print(f"| {' | '.join(heads)} |\n|{' --- |' * len(heads)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
