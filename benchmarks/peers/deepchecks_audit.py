"""Performance, the task's own checks, and bias in each column, as HTML."""

import sys

import numpy as np
import pandas as pd
from deepchecks.core import CheckFailure
from deepchecks.tabular import Dataset, Suite, checks
from deepchecks.tabular.checks.model_evaluation import PerformanceBias
from sklearn.metrics import mean_absolute_error

task, data, *groups = sys.argv[1:]
frame = pd.read_csv(data)
if task == "regression":
    # Its own scorers of a regression fail with the scikit-learn that it installs.
    scorer = "neg_mae", lambda model, x, y: -mean_absolute_error(y, model.predict(x))
    own = [checks.SingleDatasetPerformance(dict([scorer])), checks.RegressionErrorDistribution()]
    answers = {"y_pred_train": frame.prediction.to_numpy()}
else:
    own = [
        checks.SingleDatasetPerformance(),
        checks.ConfusionMatrixReport(),
        checks.RocReport(),
        checks.CalibrationScore(),
    ]
    if task == "binary":
        scores, scorer = np.column_stack([1 - frame.score, frame.score]), "recall"
    else:
        scores, scorer = frame.filter(like="p_").to_numpy(), "accuracy"
    classes = np.sort(frame.outcome.unique())
    answers = {"y_pred_train": classes[scores.argmax(axis=1)], "y_proba_train": scores}
dataset = Dataset(frame[[*groups, "outcome"]], "outcome", cat_features=groups, label_type=task)
by_group = [PerformanceBias(protected_feature=group, scorer=scorer) for group in groups]
suite = Suite("Audit", *own, *by_group)
result = suite.run(dataset, feature_importance=pd.Series(1 / len(groups), groups), **answers)
# A check that fails is only noted in the report, and would be timed as quick.
if failures := [each for each in result.results if isinstance(each, CheckFailure)]:
    sys.exit(str(failures))
result.save_as_html("report.html")
