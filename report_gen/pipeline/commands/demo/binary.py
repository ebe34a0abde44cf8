"""The yes/no example: raw, untidy sales rows of a wholesaler that does not exist."""

from pathlib import Path

from report_gen.pipeline.commands.demo import Example
from report_gen.pipeline.commands.demo.sales_leads import MONTH, sales_csv, training_csv
from report_gen.pipeline.sources import Sources
from report_gen.settings.options import BASELINE

_ENGLISH = {
    "name": "Demo purchase model",
    "purpose": "Invented data.",
    "nouns": {
        "cases": {"many": "leads", "one": "lead"},
        "positives": {"many": "buyers", "one": "buyer"},
        "negatives": {"many": "non-buyers", "one": "non-buyer"},
        "happened": "bought",
        "action": "called",
        "yeses": {"many": "calls", "one": "call"},
        "false_alarms": {"many": "wasted calls", "one": "wasted call"},
    },
    "labels": {"new_score": "new model"},
}
_SPANISH = {
    "name": "Modelo de compra de ejemplo",
    "purpose": "Datos inventados.",
    "nouns": {
        "cases": {"many": "contactos", "one": "contacto"},
        "positives": {"many": "compradores", "one": "comprador"},
        "negatives": {"many": "no compradores", "one": "no comprador"},
        "happened": "compraron",
        "action": "llamados",
        "yeses": {"many": "llamadas", "one": "llamada", "feminine": True},
        "false_alarms": {"many": "llamadas en vano", "one": "llamada en vano", "feminine": True},
    },
    "labels": {
        "lead": "contacto",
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


def example(folder: Path) -> Example:
    path, train = folder / "demo_sales.csv", folder / "demo_training.csv"
    train.write_text(training_csv(), encoding="utf-8")
    path.write_text(sales_csv(), encoding="utf-8")
    return Sources(path, model=BASELINE, train=train), {
        "model": BASELINE,
        "train": str(train),
        "outcome": "bought",
        "groups": ["segment", "city", "channel"],
        "ids": ["lead"],
        "cluster": "customer",
        "date": "date",
        "period": MONTH,
        "challenger": "new_score",
        "search": ["category", "discount", "satisfaction"],
        "value_per_positive": 120,
        "cost_per_yes": 60,
        "currency": "PEN",
        **_ENGLISH,
        "translations": {"es": _SPANISH},
    }
