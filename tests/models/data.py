"""Raw rows and models for the tests of this folder."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import report_gen
from report_gen.results import FigureIndex

FEATURES = ["x", "z", "region"]


def raw(n=800, seed=0, shift=1.5, flipped=False):
    """North buys less and South more. With `flipped`, x works the other way in South."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(size=n)})
    frame["region"] = rng.choice(["East", "North", "South"], n)
    south, north = frame.region == "South", frame.region == "North"
    pull = 1.2 * frame.x * np.where(south & flipped, -1, 1) + 0.4 * frame.z
    pull += shift * (south.astype(int) - north)
    frame["y"] = (rng.random(n) < 1 / (1 + np.exp(-pull))).astype(int)
    return frame


def fitted(train, last=None, labels=None):
    prepare = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    pipeline = make_pipeline(prepare, LogisticRegression() if last is None else last)
    return pipeline.fit(train[FEATURES], train.y if labels is None else labels)


def audit(data, model="baseline", **options):
    defaults = {"outcome": "y", "groups": ["region"], "splits": 0}
    return report_gen.audit(data, model=model, **defaults | options)


def value(result, metric, group=None, analysis="performance", at=None):
    group = {"region": group} if isinstance(group, str) else group
    return FigureIndex(result.audit.estimates).row(group, analysis, at)[metric].value
