"""The classification report, with four metrics in each column's groups, as HTML."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.metrics import Accuracy, Precision, Recall, RocAuc
from evidently.metrics.group_by import GroupBy
from evidently.presets import ClassificationPreset

data, *groups = sys.argv[1:]
task = BinaryClassification(target="outcome", prediction_probas="score")
definition = DataDefinition(classification=[task], categorical_columns=groups)
dataset = Dataset.from_pandas(pd.read_csv(data), data_definition=definition)
metrics = Accuracy, Precision, Recall, RocAuc
by_group = [GroupBy(metric(), group) for group in groups for metric in metrics]
Report([ClassificationPreset(), *by_group]).run(dataset).save_html("report.html")
