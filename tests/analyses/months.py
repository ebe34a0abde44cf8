"""Months of a healthy model, faults to plant in them, and a folder of their runs."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import report_gen
from report_gen import Result
from report_gen.pipeline.run import run
from report_gen.pipeline.sources import Sources
from report_gen.settings import load_settings
from tests.support import HEALTHY_OPTIONS, healthy

OPTIONS = HEALTHY_OPTIONS | {"name": "model", "date": "day"}


def month(number, change=None, n=2000):
    """A month of 2020; 13 is January 2021. `change` is given the rows and returns new ones."""
    frame, days = healthy(n, seed=number), pd.Timestamp(period(number)).days_in_month
    frame["day"] = pd.Timestamp(period(number)) + pd.to_timedelta(np.arange(n) * 11 % days, "D")
    return change(frame) if change else frame


def period(number):
    return str(np.datetime64("2019-12") + number)


def lower_scores(where, by=1.2):
    def change(frame):
        rows = frame.eval(where)
        return frame.assign(score=frame.score.mask(rows, expit(logit(frame.score) - by)))

    return change


north_falls = lower_scores("region == 'North'")
all_fall = lower_scores("score >= 0")


class Runs:
    """Audits months into a folder, as the monthly job does."""

    def __init__(self, out):
        self.out = out

    def audit(self, *frames, **options):
        frame = pd.concat(frames)
        return report_gen.audit(frame, **self._options(frame, **options))

    def keep(self, *frames, **options):
        frame = pd.concat(frames)
        settings = load_settings(self._options(frame, format=["json"], **options))
        return Result(run(Sources(frame, reference=settings.reference), settings).audit)

    def publish(self, frame, **options):
        """An audit without dates. Gives its run folder."""
        settings = load_settings({"out": str(self.out), "format": ["json"]} | options)
        return run(Sources(frame), settings).files[0].parent

    def _options(self, frame, number=None, **options):
        when = period(number) if number else str(frame.day.max())[:7]
        return OPTIONS | {"period": when, "out": str(self.out)} | options

    def each(self, *frames, **options):
        return [self.keep(frame, **options) for frame in frames][-1]


def two_markets(number, web_share, change=None):
    """Calibrated throughout. Web has low scores, and so a low recall at the shared cut-off."""
    rng, frame = np.random.default_rng(100 + number), month(number, n=4000)
    web = rng.random(len(frame)) < web_share
    score = expit(rng.normal(size=len(frame)) + np.where(web, -1, 1))
    outcome = (rng.random(len(frame)) < score).astype(int)
    frame = frame.assign(channel=np.where(web, "Web", "Shop"), score=score, outcome=outcome)
    return change(frame) if change else frame
