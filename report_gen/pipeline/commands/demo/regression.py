"""The example of an amount: what shipments cost a carrier that does not exist.

Planted:
- a fault: from October a closed road makes shipments to the North dearer than the model learnt;
- no fault: pallets cost several times as much as parcels, and their errors are larger in step.
"""

import csv
from pathlib import Path

import numpy as np
from numpy.random import RandomState

from report_gen.pipeline.commands.demo import Example
from report_gen.pipeline.sources import Sources

_MONTH, _SHIPMENTS_A_MONTH = "2025-12", 1600
_FAULT_FROM, _FAULT_FACTOR = np.datetime64("2025-10-01"), 1.25
_REGIONS = {"Centre": 1.0, "Coast": 0.9, "North": 1.3, "South": 1.15}
_LOADS = {"Parcel": 35.0, "Crate": 110.0, "Pallet": 320.0}
_SERVICES = {"Standard": 1.0, "Express": 1.4}
_SCATTER = 0.16

_ENGLISH = {
    "name": "Demo shipping cost model",
    "purpose": "Invented data.",
    "nouns": {"cases": {"many": "shipments", "one": "shipment"}},
}
_SPANISH = {
    "name": "Modelo de costo de envío de ejemplo",
    "purpose": "Datos inventados.",
    "nouns": {"cases": {"many": "envíos", "one": "envío"}},
    "labels": {
        "cost": "costo",
        "region": "región",
        "load": "carga",
        "service": "servicio",
        "distance_km": "distancia en km",
    },
}


def example(folder: Path) -> Example:
    path, columns = folder / "demo_shipments.csv", _shipments()
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*columns.values(), strict=True)
        csv.writer(file, lineterminator="\n").writerows([list(columns), *rows])
    return Sources(path), {
        "outcome": "cost",
        "prediction": "quote",
        "groups": ["region", "load", "service"],
        "ids": ["shipment"],
        "date": "date",
        "period": _MONTH,
        "search": ["distance_km"],
        "tolerance": "20%",
        "currency": "PEN",
        **_ENGLISH,
        "translations": {"es": _SPANISH},
    }


def _shipments() -> dict[str, list[str]]:
    # NumPy promises this generator's stream for good, so the demo's figures stay the same.
    random = RandomState(2025)
    months = np.repeat(np.datetime64("2025-01") + np.arange(12), _SHIPMENTS_A_MONTH)
    n, first_days = len(months), months.astype("datetime64[D]")
    day = first_days + random.randint(((months + 1) - first_days).astype(int))
    distance = random.lognormal(5.3, 0.6, n).round()
    quote, groups = (distance / 200) ** 0.4 * random.lognormal(0, 0.25, n), {}
    for name, factors in {"region": _REGIONS, "load": _LOADS, "service": _SERVICES}.items():
        drawn = random.randint(len(factors), size=n)
        groups[name] = np.array(list(factors))[drawn]
        quote *= np.array(list(factors.values()))[drawn]
    cost = quote * random.lognormal(-(_SCATTER**2) / 2, _SCATTER, n)
    cost[(groups["region"] == "North") & (day >= _FAULT_FROM)] *= _FAULT_FACTOR
    columns = {
        "shipment": np.strings.mod("DEMO-%05d", np.arange(1, n + 1)),
        "date": day,
        **groups,
        "distance_km": distance.astype(int),
        "quote": np.strings.mod("%.2f", quote),
        "cost": np.strings.mod("%.2f", cost),
    }
    return {name: values.astype(str).tolist() for name, values in columns.items()}
