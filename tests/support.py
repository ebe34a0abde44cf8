"""What many tests need: the two doors, data, and the words of a report."""

import html
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from report_gen import report
from report_gen.cli.commands import cli

ROOT = Path(__file__).parents[1]
SALES = ROOT / "tests" / "data" / "sales_scored.csv"
SALES_OPTIONS = {"outcome": "compro", "score": "prob", "groups": ["segmento", "ciudad", "canal"]}
SALES_FLAGS = ["--outcome", "compro", "--score", "prob", "--group", "segmento"]


def published(name):
    """Other people's data sets, which are not in the repository."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


def command(*arguments):
    """Run the command in this process. Gives `exit_code`, `stdout` and `stderr`."""
    return CliRunner(env={"REPORT_GEN_DEBUG": "1"}).invoke(
        cli, [str(argument) for argument in arguments], catch_exceptions=False
    )


def stored(out):
    """The newest audit.json under a folder."""
    newest = max(Path(out).glob("*/audit.json"), key=lambda path: path.stat().st_mtime_ns)
    return json.loads(newest.read_text())


def healthy(n=2000, seed=0, intercept=0.0, slope=1.5):
    """A calibrated model that treats the groups of `region` and `channel` alike."""
    rng = np.random.default_rng(seed)
    score = 1 / (1 + np.exp(-intercept - slope * rng.normal(size=n)))
    return pd.DataFrame(
        {
            "region": rng.choice(["North", "South", "East", "West"], n),
            "channel": rng.choice(["Shop", "Web"], n),
            "score": score,
            "outcome": (rng.random(n) < score).astype(int),
        }
    )


HEALTHY_OPTIONS = {"outcome": "outcome", "score": "score", "groups": ["region", "channel"]}


def text_of(result, page_one=False):
    """The report's words, read from its HTML, which is far quicker to draw than the PDF."""
    page = report.render(result.audit, "html").decode().partition("<body")[2]
    if page_one:
        page = page.partition('id="front-end"')[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", f"<{page}>")).split())


def pdf_pages(pdf):
    """The text of each page of a PDF, given as a path or bytes."""
    reader = PdfReader(io.BytesIO(pdf) if isinstance(pdf, bytes) else pdf)
    return [" ".join(page.extract_text().split()) for page in reader.pages]
