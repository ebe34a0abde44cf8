"""Tables of scored cases, and loading them as an audit does."""

import datetime

import numpy as np
import pandas as pd

from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Sources, no_progress
from report_gen.settings import load_settings

TODAY = datetime.date(2027, 1, 15)


def cases(n, seed=0, month="2026-12"):
    rng = np.random.default_rng(seed)
    p = 1 / (1 + np.exp(-rng.normal(0, 1.5, n)))
    days = pd.Period(month).days_in_month
    return pd.DataFrame(
        {
            "day": [f"{month}-{1 + row % days:02}" for row in range(n)],
            "seg": rng.choice(["East", "North", "South", "West"], n),
            "p": p,
            "y": (rng.random(n) < p).astype(int),
        }
    )


def load(data, *, known=(), joins=(), **options):
    """The outcome is `y` and the score `p`, unless the options say otherwise."""
    tables = {key: options[key] for key in ("calibration", "reference") if key in options}
    named = {"outcome": "y", "score": "p", "joins": ["frame"] * len(joins)}
    settings = load_settings(named | options | dict.fromkeys(tables, "frame"))
    return load_scored(Sources(data, joins=joins, **tables), settings, known, no_progress, TODAY)
