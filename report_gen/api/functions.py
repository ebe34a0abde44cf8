import os
from dataclasses import replace
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any, Unpack

from report_gen.api.keywords import Keywords
from report_gen.api.result import Result
from report_gen.errors import SettingsError
from report_gen.inputs.arrays import threshold_among, with_arrays
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.sources import Sources
from report_gen.publish.archive import open_run
from report_gen.settings import Settings, load_settings
from report_gen.settings.options import OPTIONS, READING, SIDE_INPUTS

PathLike = str | os.PathLike[str]
_COLUMNS = [key for key, option in OPTIONS.items() if option.value == "COL" and key != "features"]
_SOURCES = ("data", *SIDE_INPUTS)


def audit(
    data: Any = None, *, config: PathLike | None = None, **keywords: Unpack[Keywords]
) -> Result:
    """Audit a frame or a file. The keywords are the options of `report-gen run`.

    An array can stand in for a column's name. `model` and `challenger` take a fitted object.
    `train` and `calibration` take a frame or `(X, y)`; without a model, `calibration` needs
    `(X, y, scores)`.
    """
    options: dict[str, Any] = dict(keywords)
    if options.get("send"):
        raise SettingsError("Mail is sent only by the command: report-gen run --send.")
    reading = load_settings({key: options.get(key) for key in READING}, config)
    fitted = _take_fitted_challenger(options, reading)
    columns = {key: options[key] for key in _COLUMNS if key in options}
    positive = options.get("positive", reading.positive)
    alone = not any(options.get(k) is not None or getattr(reading, k) for k in SIDE_INPUTS)
    alone = alone and fitted is None
    given = data
    data, names = with_arrays(data, columns, positive=positive, settings=reading, only_table=alone)
    options |= names | ({} if fitted is None else {"challenger": type(fitted).__name__})
    options["data"] = data
    options["threshold"] = threshold_among(data, names.get("score"), options.get("threshold"))
    joins = options.get("joins")
    joins = joins if isinstance(joins, list | tuple) else [] if joins is None else [joins]
    options["joins"] = [each if _is_name(each) else type(each).__name__ for each in joins] or None
    objects = {key: options[key] for key in _SOURCES if not _is_name(options.get(key))}
    # The settings only need to know that each was given, and what to call it.
    settings = load_settings(options | {k: type(v).__name__ for k, v in objects.items()}, config)
    for key in ("calibration", "train", "reference"):
        if isinstance(objects.get(key), tuple):
            objects[key] = _as_one_frame(objects[key], settings)
    named = Sources.named_in(settings)
    sources = Sources(*(objects.get(key, getattr(named, key)) for key in _SOURCES))
    sources = replace(sources, joins=tuple(joins) or named.joins, challenger=fitted)
    earlier = []
    if settings.period or settings.date:
        from report_gen.pipeline.run import earlier_runs

        earlier = earlier_runs(sources, settings)
    return Result(run_audit(sources, settings, earlier=earlier), settings.templates, sources, given)


# Notebooks complete from the signature, and do not look into `Unpack`.
audit.__signature__ = Signature(  # type: ignore[attr-defined]
    [
        Parameter("data", Parameter.POSITIONAL_OR_KEYWORD, default=None),
        *(
            Parameter(key, Parameter.KEYWORD_ONLY, default=None)
            for key in ("config", *Keywords.__annotations__)
        ),
    ],
    return_annotation=Result,
)


def load(run: PathLike) -> Result:
    """Open a run folder, which is checked against its manifest, or a lone `audit.json`."""
    return Result(open_run(Path(run)))


def decide(run: Result | PathLike, data: Any, **options: Any) -> Any:
    """`data` with a `recommendation` column. See `Result.decide`."""
    from report_gen.pipeline.commands.decide import check_model

    if not isinstance(run, Result):
        check_model(Path(run), options.get("model"))
        run = load(run)
    return run.decide(data, **options)


def _take_fitted_challenger(options: dict[str, Any], reading: Settings) -> Any:
    """Removes it from the options. Its higher scores mean yes, whichever way the score runs."""
    given = options.get("challenger")
    if not any(callable(getattr(given, name, None)) for name in ("predict", "predict_proba")):
        return None
    if options.get("challenger_direction") or reading.challenger_direction:
        raise SettingsError("A fitted challenger's direction is known. Drop challenger_direction.")
    if options.get("lower_is_positive", reading.lower_is_positive):
        options["challenger_direction"] = "opposite"
    return options.pop("challenger")


def _is_name(value: Any) -> bool:
    return value is None or isinstance(value, str | os.PathLike)


def _as_one_frame(parts: tuple[Any, ...], settings: Settings) -> Any:
    """The outcomes, and any scores, get the names that they have in the audited table."""
    if len(parts) not in (2, 3):
        raise SettingsError("Pass these rows as a frame, as (X, y), or as (X, y, scores).")
    said = "score" if settings.score else "class_scores" if settings.class_scores else "prediction"
    arrays = dict(zip(("outcome", said), parts[1:], strict=False))
    frame, names = with_arrays(parts[0], arrays, positive=settings.positive)
    # Each class's probabilities are named after their class already.
    wanted = {names[key]: getattr(settings, key) for key in arrays if key != "class_scores"}
    replaced = [name for name in wanted.values() if name not in wanted]
    return frame.drop(columns=replaced, errors="ignore").rename(columns=wanted)
