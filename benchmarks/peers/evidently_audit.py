"""The task's preset report, with a few metrics in each column's groups, as HTML."""

import sys

import pandas as pd
from evidently import (
    BinaryClassification,
    DataDefinition,
    Dataset,
    MulticlassClassification,
    Regression,
    Report,
)
from evidently.metrics import MAE, RMSE, Accuracy, MeanError, Precision, Recall, RocAuc
from evidently.metrics.group_by import GroupBy
from evidently.presets import ClassificationPreset, RegressionPreset

task, data, *groups = sys.argv[1:]
frame = pd.read_csv(data)
preset, metrics = ClassificationPreset(), (Accuracy, Precision, Recall, RocAuc)
if task == "binary":
    roles = {"classification": [BinaryClassification(target="outcome", prediction_probas="score")]}
elif task == "multiclass":
    classes = sorted(frame.outcome.unique())
    frame = frame.rename(columns={f"p_{name}": name for name in classes})
    frame["predicted"] = frame[classes].idxmax(axis=1)
    model = MulticlassClassification(
        target="outcome", prediction_labels="predicted", prediction_probas=classes
    )
    roles = {"classification": [model]}
else:
    roles = {"regression": [Regression(target="outcome", prediction="prediction")]}
    preset, metrics = RegressionPreset(), (MeanError, MAE, RMSE)
dataset = Dataset.from_pandas(frame, DataDefinition(categorical_columns=groups, **roles))
by_group = [GroupBy(metric(), group) for group in groups for metric in metrics]
Report([preset, *by_group]).run(dataset).save_html("report.html")
