"""Rates, disparities and verdicts in each column's groups. It has no AUC and no ranges."""

import sys

import pandas as pd
from aequitas import Audit
from aequitas.fairness import Fairness

data, *groups = sys.argv[1:]
frame = pd.read_csv(data)
frame["score"] = (frame.score >= 0.5).astype(int)
audit = Audit(frame, label_column="outcome", sensitive_attribute_column=groups)
audit.audit()
audit.performance().to_json("overall.json")
Fairness().get_group_value_fairness(audit.disparity_df).to_json("groups.json")
