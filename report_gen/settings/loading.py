"""Merge `audit.toml` with flags or keywords, and refuse what cannot work."""

import contextlib
import datetime
import difflib
import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from report_gen.errors import SettingsError
from report_gen.resources import ASSETS
from report_gen.settings.options import BASELINE, FORMATS, MOST_GROUP_COLUMNS, OPTIONS, Settings
from report_gen.settings.protected import with_protected_groups

_PLURALS = {"searches": "search", "unknowns": "unknown"}
_REPLACES = {
    "score": "model",
    "model": "score",
    "threshold": "prediction",
    "prediction": "threshold",
}
_LABELS = (
    "period",
    "absent",
    "positive",
    "model_positive",
    "model_version",
    "sheet",
    "name",
    "top",
    "tolerance",
)
_ACCEPTED = {
    "period": "a period such as 2026-12, 2026-Q4 or 2026, or last-month, last-quarter or last-year",
    "format": f"some of {','.join(FORMATS)}",
    "accent": "a colour such as #1f5fa8",
    "currency": "a three-letter code such as PEN",
    "coverage": "a number between 0 and 1, such as 0.8",
    "target_recall": "a number between 0 and 1, such as 0.8",
    "top": "a number of cases such as 500, or a share such as 10%",
    "tolerance": "an amount such as 50, or a share of the actual amount such as 10%",
    "paper": "A4 or Letter",
    "decimal": "a comma or a point",
}


def today() -> datetime.date:
    """The day of the run. `SOURCE_DATE_EPOCH` fixes it, for outputs that repeat byte for byte."""
    if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    return datetime.date.today()


def load_settings(
    given: Mapping[str, Any],
    config: str | os.PathLike[str] | None = None,
    base: Settings | None = None,
) -> Settings:
    """The merged settings: `given` wins over the file, and the file over `base`."""
    values = msgspec.to_builtins(base) if base else {}
    if config is not None:
        values |= _read_file(Path(config))
    typed = {key: value for key, value in _normalised(given).items() if value is not None}
    for key in typed.keys() & _REPLACES.keys() if config is not None else ():
        values.pop(_REPLACES[key], None)
    values |= typed
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(_explain(error, values)) from None
    _check_language(settings.language)
    return with_protected_groups(settings)


def missing_option(settings: Settings) -> tuple[str, str] | None:
    """The required option that was not given, and the message that asks for it."""
    is_scored = settings.score or settings.prediction or settings.class_scores or settings.model
    if not settings.outcome and (not is_scored or settings.model == BASELINE):
        return "outcome", "Name the column that says what really happened, with --outcome."
    if not is_scored:
        return "score", "Name the model's score with --score, or give --prediction or --model."
    return None


def check_for_audit(settings: Settings) -> None:
    """Refuse combinations of options that no data could satisfy."""
    s = settings
    faults = {
        "Give --score or --model, not both.": s.score and s.model,
        "Give --prediction or --threshold, not both: the prediction is the decision.": (
            s.prediction and s.threshold is not None
        ),
        "--top sets the decisions, so it cannot go with --threshold or --prediction.": (
            s.top and (s.threshold is not None or s.prediction)
        ),
        "--top fixes the number of yeses, so it cannot go with --target-recall.": (
            s.top and s.target_recall
        ),
        "With --weight, give --top as a share, such as 10%.": (
            s.weight and s.top and not s.top.endswith("%")
        ),
        "--threshold must be a finite number.": not math.isfinite(s.threshold or 0),
        "--lower-is-positive needs --score.": s.lower_is_positive and not s.score,
        "--train needs --model.": s.train and not s.model,
        "--feature needs --model or, to watch it for drift, --period or --reference.": (
            s.features and not (s.model or s.period or s.reference)
        ),
        "--challenger-threshold and --challenger-direction need --challenger.": (
            (s.challenger_threshold is not None or s.challenger_direction) and not s.challenger
        ),
        "--challenger-threshold must be a finite number.": (
            not math.isfinite(s.challenger_threshold or 0)
        ),
        "--period needs --name, which ties each month to the earlier ones.": (
            s.period and not s.name
        ),
        "--outcome-lag needs --date, the column with each case's day.": (
            s.outcome_lag and not (s.date or s.period)
        ),
        "Give both --value-per-positive and --cost-per-yes, or neither.": (
            (s.value_per_positive is None) != (s.cost_per_yes is None)
        ),
        "--send needs a [mail] table in the settings file.": s.send and not s.mail,
        "--send-incomplete needs --send.": s.send_incomplete and not s.send,
        f"At most {MOST_GROUP_COLUMNS} group columns can be audited at once.": (
            len(s.groups) > MOST_GROUP_COLUMNS
        ),
        f"The outcome, {s.outcome!r}, cannot be a group, a feature or the score too.": (
            s.outcome and s.outcome in (*s.groups, *s.features, *s.search, s.score, s.prediction)
        ),
    }
    for message, fault in faults.items():
        if fault:
            raise SettingsError(message)


def _read_file(path: Path) -> dict[str, Any]:
    try:
        values = _normalised(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None
    for key, value in values.items():
        option = OPTIONS[key]
        if option.never_in_file:
            raise SettingsError(f"{path} cannot set {key}. Pass {option.flag} to the command.")
        is_path = option.path and isinstance(value, str) and "://" not in value
        if is_path and (key, value) != ("model", BASELINE):
            values[key] = str(path.parent / Path(value).expanduser())
        if key == "joins":
            values[key] = [str(path.parent / Path(each).expanduser()) for each in value]
        if key == "mail" and isinstance(value, dict) and isinstance(value.get("ca_file"), str):
            value["ca_file"] = str(path.parent / Path(value["ca_file"]).expanduser())
    return values


def _normalised(values: Mapping[str, Any]) -> dict[str, Any]:
    result = {}
    for written, value in values.items():
        key = _PLURALS.get(written, written)
        if key not in OPTIONS:
            nearest = difflib.get_close_matches(key, OPTIONS, n=1)
            hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
            raise SettingsError(f"There is no setting {key!r}.{hint}")
        result[key] = None if value is None else _as_declared(key, value)
    return result


def _as_declared(key: str, value: Any) -> Any:
    """Accept the natural spellings: one name for a list, a number for a label, a `Path`."""
    option = OPTIONS[key]
    if isinstance(option.default, tuple) and option.flag:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        items = [str(item) for item in (value if several else [value])]
        if key == "format":
            items = [part.strip().lower() for item in items for part in item.split(",")]
        return list(dict.fromkeys(items))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if key == "language":
        return str(value).replace("-", "_")
    if key in _LABELS or option.value == "COL":
        return str(value)
    if option.value == "X" and isinstance(value, str):
        with contextlib.suppress(ValueError):  # 1,000 could be either number, so it is refused
            return float(
                value if re.fullmatch(r"[1-9]\d*,\d{3}", value) else value.replace(",", ".")
            )
    try:
        return msgspec.to_builtins(value, enc_hook=_plain_value)
    except (AttributeError, TypeError, ValueError):
        raise SettingsError(f"The setting {key} cannot be a {type(value).__name__}.") from None


def _plain_value(value: Any) -> Any:
    """A `Path`, or a NumPy number."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value.item()


def _explain(error: msgspec.ValidationError, values: Mapping[str, Any]) -> str:
    problem, _, place = str(error).partition(" - at `$.")
    place = place.rstrip("`")
    key = re.split(r"\W", place)[0]
    if key in _ACCEPTED:
        name = OPTIONS[key].flag or key
        return f"{name} takes {_ACCEPTED[key]}, not {values[key]!r}."
    if key in OPTIONS and (flag := OPTIONS[key].flag):
        place = flag
    problem = problem.replace("Object contains unknown field", "there is no key")
    problem = problem.replace("Object missing required field", "it needs the key")
    return f"Wrong setting {place}: {problem.replace(' | null', '').rstrip('.')}."


def _check_language(language: str) -> None:
    known = sorted({"en"} | {path.stem for path in (ASSETS / "translations").glob("*.po")})
    if language.partition("_")[0] not in known:
        raise SettingsError(f"There is no translation for {language!r}. Use {', '.join(known)}.")
