"""The curves that a validator expects."""

from typing import Literal

import msgspec


class Curve(msgspec.Struct, frozen=True):
    """Cumulative shares, from the likeliest positive down. ROC and CAP are both drawn from it."""

    sample: Literal["current", "reference"]
    cases: tuple[float, ...]
    positives: tuple[float, ...]
    negatives: tuple[float, ...]


class Validation(msgspec.Struct, frozen=True):
    curves: tuple[Curve, ...]
