"""The built-in example: raw, untidy sales rows of a wholesaler that does not exist."""

from pathlib import Path
from typing import Any

from report_gen.pipeline.commands.demo_rows import MONTH, sales_csv
from report_gen.pipeline.sources import Sources
from report_gen.settings.options import BASELINE

_ENGLISH = {
    "name": "Demo purchase model",
    "purpose": "An example on invented data: which sales visits end in a purchase.",
    "nouns": {
        "cases": {"many": "visits", "one": "visit"},
        "positives": {"many": "buyers", "one": "buyer"},
        "negatives": {"many": "non-buyers", "one": "non-buyer"},
        "happened": "bought",
    },
    "labels": {"new_score": "new model"},
}
_SPANISH = {
    "name": "Modelo de compra de ejemplo",
    "purpose": "Un ejemplo con datos inventados: qué visitas comerciales terminan en compra.",
    "nouns": {
        "cases": {"many": "visitas", "one": "visita", "feminine": True},
        "positives": {"many": "compradores", "one": "comprador"},
        "negatives": {"many": "no compradores", "one": "no comprador"},
        "happened": "compraron",
    },
    "labels": {
        "visit": "visita",
        "customer": "cliente",
        "date": "fecha",
        "segment": "segmento",
        "city": "ciudad",
        "channel": "canal",
        "category": "categoría",
        "units": "unidades",
        "amount": "importe",
        "discount": "descuento",
        "satisfaction": "satisfacción",
        "new_score": "modelo nuevo",
    },
}


def demo_sources(folder: Path) -> tuple[Sources, dict[str, Any]]:
    """Writes the table into `folder`, and gives the settings as keywords."""
    path = folder / "demo_sales.csv"
    path.write_text(sales_csv(), encoding="utf-8")
    return Sources(path, model=BASELINE), {
        "model": BASELINE,
        "outcome": "bought",
        "groups": ["segment", "city", "channel"],
        "ids": ["visit"],
        "cluster": "customer",
        "date": "date",
        "period": MONTH,
        "challenger": "new_score",
        "search": ["category", "discount", "satisfaction"],
        "value_per_positive": 120,
        "cost_per_yes": 55,
        "currency": "PEN",
        **_ENGLISH,
        "translations": {"es": _SPANISH},
    }
