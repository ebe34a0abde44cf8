"""Performance, ROC, calibration and bias in each column, as HTML."""

import sys

import numpy as np
import pandas as pd
from deepchecks.core import CheckFailure
from deepchecks.tabular import Dataset, Suite, checks
from deepchecks.tabular.checks.model_evaluation import PerformanceBias

data, *groups = sys.argv[1:]
frame = pd.read_csv(data)
dataset = Dataset(frame[[*groups, "outcome"]], label="outcome", cat_features=groups)
suite = Suite(
    "Audit",
    checks.SingleDatasetPerformance(),
    checks.ConfusionMatrixReport(),
    checks.RocReport(),
    checks.CalibrationScore(),
    *(PerformanceBias(protected_feature=group, scorer="recall") for group in groups),
)
result = suite.run(
    dataset,
    y_pred_train=(frame.score >= 0.5).to_numpy(int),
    y_proba_train=np.column_stack([1 - frame.score, frame.score]),
    feature_importance=pd.Series(1 / len(groups), groups),
)
# A check that fails is only noted in the report, and would be timed as quick.
if failures := [each for each in result.results if isinstance(each, CheckFailure)]:
    sys.exit(str(failures))
result.save_as_html("report.html")
