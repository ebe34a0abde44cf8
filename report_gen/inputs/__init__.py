"""A user's table becomes `Rows`, with an account of what was cleaned or left out.

A guess that can change a conclusion is either certain, or a message that names the option.
"""

from report_gen.inputs.arrays import threshold_among, with_arrays
from report_gen.inputs.clean.features import tidy_features
from report_gen.inputs.loading import load
from report_gen.inputs.sources import Dialect
from report_gen.inputs.suggest.guessing import suggestion
from report_gen.inputs.suggest.starter import propose
from report_gen.inputs.unlabelled import Unlabelled, load_unlabelled

__all__ = [
    "Dialect",
    "Unlabelled",
    "load",
    "load_unlabelled",
    "propose",
    "suggestion",
    "threshold_among",
    "tidy_features",
    "with_arrays",
]
