"""Each peer has a virtual environment of its own, with the versions in peers/NAME.txt.

They do less than we do: each column's groups, but no pairs of columns, ranges or cut-offs.
The versions were pinned on Python 3.11. Evidently and Deepchecks need older libraries than we do.
"""

import subprocess
import sys
from pathlib import Path

from timing import GROUPS, HERE, WORK, Command

NO_TELEMETRY = (
    "DO_NOT_TRACK=1",
    "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY=1",
    "DISABLE_LATEST_VERSION_CHECK=1",
    "NML_DISABLE_USAGE_LOGGING=1",
)


def install(name: str) -> None:
    folder, wanted = _folder(name), _requirements(name)
    installed = folder / wanted.name
    if installed.exists() and installed.read_text() == wanted.read_text():
        return
    print(f"Installing {name} in {folder}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    pip = folder / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"
    subprocess.run([*pip, "install", "--requirement", wanted], check=True, stdout=sys.stderr)
    installed.write_text(wanted.read_text())


def pinned(name: str) -> str:
    lines = _requirements(name).read_text().splitlines()
    return next(line for line in lines if line.startswith(f"{name}==")).replace("==", " ")


def command(name: str, *arguments: str | Path) -> Command:
    script = HERE / "peers" / f"{name}_audit.py"
    return ["env", *NO_TELEMETRY, python(name), script, *arguments, *GROUPS]


def python(name: str) -> Path:
    return _folder(name) / "bin/python"


def _folder(name: str) -> Path:
    return WORK / "environments" / name


def _requirements(name: str) -> Path:
    return HERE / "peers" / f"{name}.txt"
