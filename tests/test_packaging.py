"""The package must work far from the checkout, with its templates, fonts and translations."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pypdf import PdfReader

ROOT = Path(__file__).parents[1]
SHIPPED = ("report_gen", "templates", "assets")


def call(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def files_under(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in found}


@pytest.fixture
def repository(tmp_path):
    """The work tree as git would hold it, so that a file which .gitignore hides is missed."""
    copy = tmp_path / "repository"
    for name in SHIPPED:
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ("git", "-c", "user.name=Tests", "-c", "user.email=tests@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        call(*git, *command, cwd=copy)
    return copy


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_wheel_built_from_a_git_url_writes_the_pdf(tmp_path, repository):
    pip, offline = (sys.executable, "-m", "pip"), ("--no-deps", "--no-index", "--no-cache-dir")
    url = f"git+{repository.as_uri()}"
    call(*pip, "wheel", *offline, "--no-build-isolation", url, cwd=tmp_path)
    site = tmp_path / "site"
    call(*pip, "install", *offline, "--no-compile", "--target", site, *tmp_path.glob("*.whl"))
    for name in ("templates", "assets"):
        assert files_under(site / "report_gen" / name) == files_under(repository / name)
    assert not {"templates", "assets", "tests"} & {path.name for path in site.iterdir()}

    elsewhere = {"cwd": tmp_path, "env": {"PYTHONPATH": str(site)}}
    where = "from report_gen.resources import TEMPLATES; print(TEMPLATES)"
    assert Path(call(sys.executable, "-c", where, **elsewhere).strip()).is_relative_to(site)
    options = ("--outcome", "compro", "--score", "prob", "--group", "canal")
    data = ROOT / "tests/data/sales_scored.csv"
    printed = call(site / "bin/report-gen", "run", data, *options, **elsewhere)
    page = PdfReader(tmp_path / printed.splitlines()[0]).pages[0]
    assert "750" in page.extract_text()
    # The style sheet's name for the bundled font, which no system font has.
    assert any("Report-Sans" in font["/BaseFont"] for font in page["/Resources"]["/Font"].values())


def test_every_dependency_is_pinned_by_version_alone():
    lines = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = {canonicalize_name(name): pin for name, pin in (line.split("==") for line in lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for line in project["dependencies"] + project["optional-dependencies"]["dev"]:
        needed = Requirement(line)
        pin = pins.get(canonicalize_name(needed.name))
        assert pin and pin in needed.specifier, f"Run `make constraints` to pin {line}"
