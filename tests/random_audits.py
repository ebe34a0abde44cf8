"""Small, awkward tables and combinations of options, each drawn from a seed."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

TASKS = ("binary", "regression", "multiclass")


class Draw(NamedTuple):
    table: pd.DataFrame
    options: dict
    sides: dict
    """Other tables, by keyword: the reference, or the one to join."""


class _Dice:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def chance(self, p):
        return self.rng.random() < p

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def blanked(self, column, p=0.25):
        """With chance `p`, a twentieth of the column is blank."""
        blank = self.rng.random(len(column)) < (0.05 if self.chance(p) else 0)
        return pd.Series(column).mask(blank) if blank.any() else column


def draw(seed, task):
    dice = _Dice([seed, TASKS.index(task)])
    table = _people(dice, dice.pick(25, 60, 150, 400, 900, 2500))
    # The model may be wrong about one group, about everyone, or only in the last month.
    wrong = dice.pick(0, table.area == "North", table.sex == "F", 1, table.day > "2026-12")
    error = np.asarray(wrong, float) * dice.pick(-1.2, 1.2)
    risk = dice.rng.normal(size=len(table)) + 0.6 * (table.area == "South").to_numpy()
    options = {"binary": _binary, "regression": _regression, "multiclass": _multiclass}[task](
        dice, table, risk, error
    )
    options |= _shared(dice, table, task)
    sides = {}
    if dice.chance(0.25):
        chosen = dice.rng.random(len(table)) < 0.4
        sides["reference"], table = table[chosen], table[~chosen]
    if dice.chance(0.12):
        table = table.drop(columns="y")
        if not sides:
            for key in ("outcome", "challenger", "challenger_threshold", "search"):
                options.pop(key, None)
    elif dice.chance(0.15):
        sides["joins"] = table[["id", "y"]].sample(frac=dice.pick(1, 0.8), random_state=seed)
        table, options["ids"] = table.drop(columns="y"), ["id"]
    return Draw(table, options, sides)


def _people(dice, n):
    rng = dice.rng
    shares = dice.pick([0.4, 0.3, 0.2, 0.1], [0.6, 0.38, 0.015, 0.005], [0.97, 0.01, 0.01, 0.01])
    months = rng.integers(dice.pick(6, 10, 11), 13, n)
    days = rng.integers(1, 29, n)
    return pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(n)],
            "area": dice.blanked(rng.choice(["North", "South", "East", "West"], n, p=shares)),
            "sex": rng.choice(["F", "M"], n, p=dice.pick([0.5, 0.5], [0.05, 0.95])),
            "income": dice.blanked(rng.lognormal(7, dice.pick(0.3, 2), n).round(2)),
            "shop": [f"S{number}" for number in np.minimum(rng.zipf(1.5, n), 25)],
            "home": rng.integers(0, dice.pick(4, 12, n // 2), n),
            "w": dice.pick(rng.lognormal(0, 1.5, n), rng.choice([1, 20], n), rng.integers(0, 4, n)),
            "times": rng.integers(1, dice.pick(3, 40), n),
            "day": [f"2026-{month:02}-{day:02}" for month, day in zip(months, days, strict=True)],
        }
    )


def _binary(dice, table, risk, error):
    rng, n = dice.rng, len(table)
    logit = dice.pick(0, 0, -1, -4, 3) + dice.pick(0.1, 1.3, 1.3, 4) * risk
    p = expit(logit + error).round(dice.pick(1, 2, 6, 6))
    second = expit(logit + rng.normal(0, dice.pick(0.1, 1), n)).round(4)
    table["y"] = dice.blanked((rng.random(n) < expit(logit)).astype(int))
    table["grade"] = np.array(["A", "B", "C", "D"])[np.digitize(p, [0.1, 0.3, 0.6])]
    options = {"outcome": "y", "score": "p"}
    threshold = dice.pick(0.5, float(np.quantile(p, 0.8).round(2)))
    table["said"] = (p >= threshold).astype(int)
    if dice.chance(0.07):
        table["y"] = table.y.where(table.said == dice.pick(0, 1))
    if points := dice.chance(0.25):
        p, second, threshold = ((700 - 300 * np.asarray(x)).round() for x in (p, second, threshold))
        options["lower_is_positive"] = True
    table["p"], table["second"] = dice.blanked(p), dice.blanked(second, 0.1)
    options |= dice.pick(
        {"threshold": float(threshold)},
        {"threshold": float(threshold)},
        {"top": dice.pick("10%", "35%", "20")},
        {"prediction": "said"},
    )
    if "prediction" in options and not points and dice.chance(0.4):
        del options["score"]
    extras = [
        (0.25, {"value_per_positive": dice.pick(3, 100), "cost_per_yes": dice.pick(0, 1, 40)}),
        (0.25, {"yes_is": dice.pick("good", "bad")}),
    ]
    if "score" in options:
        extras += [(0.2, {"grade": "grade"}), (0.25, {"challenger": "second"})]
        extras += [(0.1, {"target_recall": 0.9})] if "top" not in options else []
    return options | _some(dice, extras)


def _regression(dice, table, risk, error):
    rng, n = dice.rng, len(table)
    mean = np.exp(dice.pick(0, 5) + 0.7 * risk)
    amounts = dice.pick(
        mean * rng.lognormal(-0.125, 0.5, n),
        rng.poisson(mean),
        mean * (rng.random(n) < 0.1) * rng.exponential(10, n),
        mean + mean.mean() * rng.standard_t(3, n),
    )
    estimate = (mean * np.exp(error / 3)).round(dice.pick(0, 3))
    table["y"], table["p"] = dice.blanked(amounts.round(2)), dice.blanked(estimate)
    table["low"], table["high"] = estimate * 0.5, estimate * 1.7
    table["second"] = (mean * rng.lognormal(0, 0.1, n)).round(3)
    extras = [
        (0.2, {"lower": "low", "upper": "high"}),
        (0.2, {"tolerance": dice.pick("10%", "50")}),
        (0.25, {"challenger": "second"}),
    ]
    return {"outcome": "y", "prediction": "p", "task": "regression"} | _some(dice, extras)


def _multiclass(dice, table, risk, error):
    rng, n = dice.rng, len(table)
    classes = np.array(list("abcdefg"[: dice.pick(3, 4, 7)]))
    logits = rng.normal(0, 1.5, (n, len(classes)))
    logits[:, 1] += risk
    logits[:, -1] -= dice.pick(0, 5)
    table["y"] = dice.blanked(classes[(logits + rng.gumbel(size=logits.shape)).argmax(axis=1)])
    table["second"] = classes[(logits + rng.normal(0, 1, logits.shape)).argmax(axis=1)]
    logits[:, 0] += error
    columns = [f"p_{name}" for name in classes]
    table[columns] = softmax(logits, axis=1).round(dice.pick(3, 8))
    table["said"] = classes[logits.argmax(axis=1)]
    given = {"class_scores": columns}, {"prediction": "said"}
    options = {"outcome": "y", "task": "multiclass"} | dice.pick(*given, given[0] | given[1])
    return options | _some(dice, [(0.25, {"challenger": "second"})])


def _shared(dice, table, task):
    groups = [column for column in ("area", "sex", "income", "shop") if dice.chance(0.5)]
    period = {"date": "day", "name": "m", "period": dice.pick("2026-12", "2026-12", "2026-Q4")}
    metric = {"binary": dice.pick("recall", "auc", "selection_rate"), "regression": "r2"}
    rule = {"metric": metric.get(task, "accuracy"), "at_least": 0.4}
    extras = [
        (0.25, {"weight": "w"}),
        (0.15, {"count": "times"}),
        (0.25, {"cluster": "home"}),
        (0.25, {"search": [c for c in ("income", "shop") if c not in groups]}),
        (0.1, {"protected": ["area"]}),
        (0.35, period),
        (0.08, period | {"period": "2026-11", "outcome_lag": 30}),
        (0.25, {"require": [rule, *(rule | {"each": column} for column in groups[:1])]}),
        (0.3, {"language": "es"}),
        (0.15, {"short": True}),
    ]
    return {"groups": groups} | _some(dice, extras)


def _some(dice, extras):
    return {key: value for p, extra in extras if dice.chance(p) for key, value in extra.items()}
