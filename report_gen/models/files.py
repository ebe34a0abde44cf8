"""Open a saved model without running code that the user has not agreed to run."""

from pathlib import Path
from typing import Any

import joblib

from report_gen.errors import DataError, ReportGenError, SettingsError, first_line
from report_gen.models import boosters

# Plain holders of settings and numbers, common in pipelines, that skops does not list. Trees are
# not among them: compiled code follows their indices unchecked.
_ALSO_SAFE = {
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
}


def open_model(path: Path, *, trusted: bool) -> Any:
    if not path.is_file():
        raise SettingsError(f"There is no model file {path}. Give a saved model, or `baseline`.")
    is_skops, library = path.suffix.lower() == ".skops", boosters.library_that_wrote(path)
    if not (is_skops or library or trusted):
        raise SettingsError(
            f"Loading {path.name} would run any code inside it, as every pickle or joblib file "
            "does. Add --trust-model if you know where it came from, or save the model as .skops."
        )
    try:
        if library:
            return boosters.open_native(path, library)
        return _open_skops(path, trusted) if is_skops else joblib.load(path)
    except ReportGenError:
        raise
    except Exception as error:  # unpickling can raise anything
        raise DataError(
            f"{path.name} could not be loaded: {type(error).__name__}: {first_line(str(error))}\n"
            "It must be a whole saved model, and the libraries that made it must be installed "
            "here, in the same versions."
        ) from error


def _open_skops(path: Path, trusted: bool) -> Any:
    try:
        import skops.io
    except ImportError:
        raise SettingsError("A .skops file needs skops: pip install skops.") from None
    found = skops.io.get_untrusted_types(file=path)
    if not trusted and (unsafe := sorted(set(found) - _ALSO_SAFE)):
        raise SettingsError(
            f"{path.name} holds types that are not known to be safe: {', '.join(unsafe)}. "
            "Add --trust-model if you know where it came from."
        )
    return skops.io.load(path, trusted=found)
