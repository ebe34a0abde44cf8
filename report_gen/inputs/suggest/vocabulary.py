"""Words for the report, proposed from the name of the outcome."""

from dataclasses import dataclass
from typing import Any, Literal

from report_gen.inputs.parse.text import words

_KEYS = ("cases", "positives", "negatives", "happened", "action", "yeses", "false_alarms")


@dataclass(frozen=True)
class Subject:
    """What models with such an outcome are commonly used for."""

    names: dict[str, str]
    """By language: words that an outcome's name may hold."""
    wording: dict[str, str]
    """By language: the values of `_KEYS`, between commas."""
    yes_is: Literal["good", "bad"] = "good"

    def nouns(self, language: str) -> dict[str, Any]:
        return dict(zip(_KEYS, self.wording[language].split(", "), strict=True))


_SUBJECTS = (
    Subject(
        {"en": "churn churned cancelled attrition", "es": "baja fuga abandono"},
        {
            "en": "customers, leavers, stayers, left, called, calls, wasted calls",
            "es": "clientes, clientes perdidos, clientes fieles, se fueron, llamados, llamadas, "
            "llamadas en vano",
        },
    ),
    Subject(
        {"en": "bought buy purchase purchased converted", "es": "compro compra venta"},
        {
            "en": "customers, buyers, non-buyers, bought, contacted, contacts, wasted contacts",
            "es": "clientes, compradores, no compradores, compraron, contactados, contactos, "
            "contactos en vano",
        },
    ),
    Subject(
        {"en": "default defaulted delinquent", "es": "mora moroso impago incumplimiento"},
        {
            "en": "applicants, defaulters, good payers, defaulted, declined, refusals, "
            "needless refusals",
            "es": "solicitantes, morosos, buenos pagadores, no pagaron, rechazados, rechazos, "
            "rechazos innecesarios",
        },
        "bad",
    ),
    Subject(
        {"en": "fraud fraudulent", "es": "fraude"},
        {
            "en": "transactions, frauds, honest transactions, were fraud, reviewed, alerts, "
            "false alerts",
            "es": "operaciones, fraudes, operaciones legítimas, fueron fraude, revisados, alertas, "
            "alertas falsas",
        },
        "bad",
    ),
    Subject(
        {"en": "recid reoffended rearrested", "es": "reincidio reincidencia"},
        {
            "en": "defendants, reoffenders, non-reoffenders, reoffended, flagged, flags, "
            "false flags",
            "es": "acusados, reincidentes, no reincidentes, reincidieron, señalados, alertas, "
            "alertas falsas",
        },
        "bad",
    ),
)


def subject_of(outcome: str) -> tuple[Subject, str] | None:
    """With the language that the outcome is named in. None for a negated name, as `no_default`."""
    named = set(words(outcome))
    if named & {"no", "not", "non", "sin"}:
        return None
    for subject in _SUBJECTS:
        for language, names in subject.names.items():
            if named.intersection(names.split()):
                return subject, language
    return None


EXAMPLE = _SUBJECTS[1]
"""Shown where the outcome's name says nothing."""
