"""The example of several classes: invented support tickets, each routed to one of six teams.

Planted:
- a fault: from October, the model leans towards Billing for tickets that come by chat;
- a limit: it knows less of phone calls, and says so;
- a confusion: returns and deliveries look alike.
"""

import csv
from pathlib import Path

import numpy as np
from numpy.random import RandomState
from scipy.special import softmax

from report_gen.pipeline.commands.demo import Example
from report_gen.pipeline.sources import Sources

_MONTHS, _TICKETS_A_MONTH = np.arange("2025-01", "2026-01", dtype="datetime64[M]"), 3000
_FAULT_FROM, _FAULT_SIZE = np.datetime64("2025-10"), 3.0
_TEAMS = {"Billing": 24, "Delivery": 26, "Returns": 16, "Technical": 18, "Account": 11, "Sales": 5}
_CLARITY = {"Email": 2.6, "Chat": 2.6, "Web form": 2.7, "Phone": 1.8}
_PLANS, _REGIONS = ("Basic", "Plus", "Business"), ("North", "Centre", "South")
_SPANISH = {
    "name": "Modelo de reparto de ejemplo",
    "purpose": "Datos inventados.",
    "nouns": {"cases": {"many": "consultas", "one": "consulta", "feminine": True}},
    "labels": {"team": "equipo", "channel": "canal", "region": "región", "words": "palabras"},
}


def example(folder: Path) -> Example:
    path, columns = folder / "demo_tickets.csv", _tickets()
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return Sources(path), {
        "outcome": "team",
        "class_scores": [f"p_{team}" for team in _TEAMS],
        "groups": ["channel", "plan", "region"],
        "ids": ["ticket"],
        "date": "date",
        "period": str(_MONTHS[-1]),
        "search": ["words"],
        "name": "Demo routing model",
        "purpose": "Invented data.",
        "nouns": {"cases": {"many": "tickets", "one": "ticket"}},
        "translations": {"es": _SPANISH},
    }


def _tickets() -> dict[str, list[object]]:
    # NumPy promises this generator's stream for good, so the demo's figures stay the same.
    random, teams = RandomState(2025), np.array(list(_TEAMS))
    month = np.repeat(_MONTHS, _TICKETS_A_MONTH)
    size, first_day = len(month), month.astype("datetime64[D]")
    days = ((month + 1).astype("datetime64[D]") - first_day).astype(int)
    channel = random.choice(len(_CLARITY), size, p=[0.3, 0.3, 0.2, 0.2])
    plan = random.choice(len(_PLANS), size, p=[0.5, 0.3, 0.2])
    usual = np.log(list(_TEAMS.values())) + 0.7 * np.outer(plan == 2, teams == "Technical")
    team = (usual + random.gumbel(size=usual.shape)).argmax(axis=1)

    # A ticket's text is its team's signature plus noise, and the model is Bayes' rule on that.
    signatures = np.eye(len(teams))
    signatures[teams == "Returns"] = 0.6 * (teams == "Delivery") + 0.8 * (teams == "Returns")
    clarity = np.array(list(_CLARITY.values()))[channel, np.newaxis]
    text = clarity * signatures[team] + random.normal(size=usual.shape)
    logits = usual + clarity * text @ signatures.T
    is_new_chat = (month >= _FAULT_FROM) & (channel == list(_CLARITY).index("Chat"))
    chances = softmax(logits + _FAULT_SIZE * np.outer(is_new_chat, teams == "Billing"), axis=1)
    columns = {
        "ticket": np.arange(1, size + 1),
        "date": (first_day + random.randint(0, days)).astype(str),
        "channel": np.array(list(_CLARITY))[channel],
        "plan": np.array(_PLANS)[plan],
        "region": random.choice(_REGIONS, size),
        "words": np.ceil(random.lognormal(3.6, 0.7, size)).astype(int),
        "team": teams[team],
        **{f"p_{name}": own.round(5) for name, own in zip(teams, chances.T, strict=True)},
    }
    return {name: values.tolist() for name, values in columns.items()}
