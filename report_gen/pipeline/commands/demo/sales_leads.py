"""Invented sales leads, saved as untidily as real ones are.

Planted:
- a trade-off: small shops (Bodega) buy far less often, so one threshold misses their buyers;
- a fault: from October, Marketplace leads end in a sale more often than the model learnt;
- a challenger that knows that discounts put wholesalers off, which the baseline cannot.
"""

import csv
import io
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.special import expit

MONTH = "2025-12"
_YEAR, _LEADS_A_MONTH = 2025, 1800
_TRAINING_LEADS_A_MONTH = 500
_FAULT_FROM, _FAULT_SIZE = np.datetime64("2025-10-01"), 1.3
_CUSTOMERS = 4000
_REPEATED_ROWS = 40
_PULL = {
    "segment": {"Bodega": -0.85, "Horeca": 0.3, "Mayorista": 0.55, "Minimarket": 0.2},
    "city": {"Lima": 0.1, "Arequipa": 0.0, "Cusco": -0.1, "Trujillo": 0.0},
    "channel": {"Tienda": 0.3, "WhatsApp": 0.2, "Marketplace": -0.7},
    "category": {"Abarrotes": 0.2, "Bebidas": 0.1, "Limpieza": -0.2, "Snacks": -0.1},
}

Columns = dict[str, NDArray[Any]]


def sales_csv() -> str:
    """The twelve months in which the model was used."""
    return _table(_YEAR, _LEADS_A_MONTH)


def training_csv() -> str:
    """The year before, with other customers."""
    return _table(_YEAR - 1, _TRAINING_LEADS_A_MONTH)


def _table(year: int, leads_a_month: int) -> str:
    # NumPy promises this generator's stream for good, so the demo's figures stay the same.
    random = RandomState(year)
    columns = _untidy(_leads(year, leads_a_month, random), random)
    rows = np.column_stack(list(columns.values()))
    rows = np.concatenate([rows, rows[random.choice(len(rows), _REPEATED_ROWS, replace=False)]])
    text = io.StringIO()
    csv.writer(text, delimiter=";", lineterminator="\n").writerows(
        [list(columns), *random.permutation(rows).tolist()]
    )
    return text.getvalue()


def _leads(year: int, leads_a_month: int, random: RandomState) -> Columns:
    months = np.repeat(np.datetime64(f"{year}-01") + np.arange(12), leads_a_month)
    n, first_days = len(months), months.astype("datetime64[D]")
    customer = random.randint(_CUSTOMERS, size=n)
    columns: Columns = {
        "lead": np.strings.mod(f"DEMO-{year}-%05d", np.arange(1, n + 1)),
        "customer": np.strings.mod(f"Customer {year}-%04d", customer + 1),
        "date": first_days + random.randint(((months + 1) - first_days).astype(int)),
    }
    pull = np.full(n, -0.45)
    for name, pulls in _PULL.items():
        lasting = name in ("segment", "city")
        drawn = random.randint(len(pulls), size=_CUSTOMERS if lasting else n)
        drawn = drawn[customer] if lasting else drawn
        columns[name] = np.array(list(pulls))[drawn]
        pull += np.array(list(pulls.values()))[drawn]
    units = 1 + random.poisson(random.gamma(3, 4, n))
    discount = random.choice([0, 0.05, 0.1, 0.15, 0.2], n)
    satisfaction = random.choice([1, 2, 3, 4, 5], n, p=[0.08, 0.14, 0.28, 0.3, 0.2])
    pull += 0.55 * (satisfaction - 3.4) + 0.03 * (units - 13)
    pull += np.where(columns["segment"] == "Mayorista", -5, 5) * (discount - 0.1)
    loyalty = random.normal(0, 0.4, _CUSTOMERS)[customer]
    is_changed = (columns["channel"] == "Marketplace") & (columns["date"] >= _FAULT_FROM)
    chance = expit(pull + loyalty + _FAULT_SIZE * is_changed)
    return columns | {
        "units": units,
        "amount": units * random.lognormal(2.8, 0.3, n) * (1 - discount),
        "discount": discount,
        "satisfaction": satisfaction,
        "new_score": expit(pull + random.normal(0, 0.3, n)),
        "bought": np.where(random.random_sample(n) < chance, "yes", "no"),
    }


def _untidy(clean: Columns, random: RandomState) -> Columns:
    text = {name: values.astype(str) for name, values in clean.items()}

    def sometimes(name: str, share: float, other: Any) -> None:
        text[name] = np.where(random.random_sample(len(text[name])) < share, other, text[name])

    for name, digits in {"amount": 2, "discount": 2, "new_score": 4}.items():
        text[name] = np.strings.replace(np.strings.mod(f"%.{digits}f", clean[name]), ".", ",")
    sometimes("date", 0.3, [f"{day:%d/%m/%Y}" for day in clean["date"].tolist()])
    sometimes("city", 0.1, np.strings.upper(clean["city"]))
    sometimes("city", 0.1, np.strings.lower(clean["city"]))
    sometimes("segment", 0.05, np.strings.add(" ", np.strings.lower(clean["segment"])))
    for name, share in {"satisfaction": 0.06, "amount": 0.02, "category": 0.01}.items():
        sometimes(name, share, "")
    sometimes("bought", 0.005, "")
    return text
