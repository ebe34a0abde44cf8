import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from report_gen import SettingsError, inputs
from report_gen.inputs.suggest.guessing import suggestion
from report_gen.inputs.suggest.starter import propose
from report_gen.pipeline.commands.init import write_starter
from report_gen.settings import Settings, load_settings

SALES = Path(__file__).parents[1] / "data" / "sales_scored.csv"


def test_the_starter_is_ready_to_run_and_overwrites_nothing(tmp_path, refused):
    target = tmp_path / "audit.toml"
    said = write_starter(SALES, target, Settings())
    settings, written = load_settings({}, target), target.read_text()
    assert (settings.outcome, settings.score) == ("compro", "prob")
    assert settings.groups == ("segmento", "ciudad", "canal")
    assert len(inputs.load(settings.data, settings).rows) == 750
    assert 'outcome = "compro"' in said[0]
    with refused(SettingsError, "already exists"):
        write_starter(SALES, target, Settings())
    assert target.read_text() == written


@pytest.mark.parametrize(("customers", "key"), [(200, "ids"), (50, "cluster")])
def test_a_spanish_export(tmp_path, customers, key):
    random, data, target = np.random.default_rng(0), tmp_path / "ñ.csv", tmp_path / "audit.toml"
    columns = {
        "id_cliente": np.arange(200) % customers,
        "Fecha": pd.date_range("2026-01-01", periods=200).strftime("%d/%m/%Y"),
        'Región "A"\nsur': random.choice(["Junín", "Lima", "Ica"], 200),
        "monto": random.lognormal(5, 1, 200),
        "resultado": random.choice(["bueno", "malo"], 200, p=[0.8, 0.2]),
        "puntaje": random.integers(300, 850, 200),
    }
    text = "Informe\n\n" + pd.DataFrame(columns).to_csv(sep=";", decimal=",", index=False)
    data.write_bytes(text.encode("cp1252"))
    write_starter(data, target, Settings(encoding="cp1252"))
    assert tomllib.loads(target.read_text(encoding="utf-8")) == {
        "data": "ñ.csv",
        "encoding": "cp1252",
        "outcome": "resultado",
        "score": "puntaje",
        "date": "Fecha",
        key: ["id_cliente"] if key == "ids" else "id_cliente",
        "groups": ['Región "A"\nsur'],
    }
    assert '# positive = "malo"' in target.read_text(encoding="utf-8")


def test_suggestions(tmp_path):
    assert suggestion(SALES, Settings(), "outcome").endswith("--outcome is 'compro'.")
    assert suggestion(SALES, Settings(), "score").endswith("--score is 'prob'.")
    assert suggestion(tmp_path / "absent.csv", Settings(), "score") == ""


@pytest.fixture
def loans():
    random = np.random.default_rng(0)
    score = random.beta(1, 6, 600)
    columns = {
        "default": (random.random(600) < score).astype(int),
        "pd": score,
        "rating": np.array(["AA", "A", "BB", "B"])[np.searchsorted([0.05, 0.1, 0.3], score)],
        "sample_weight": random.choice([0.05, 1], 600),
        "branch": random.integers(101, 141, 600),
        "age": random.integers(18, 80, 600),
        "birth_date": pd.date_range("1960-01-01", periods=600),
        "married": random.integers(0, 2, 600),
    }
    return pd.DataFrame(columns)


def started(frame, folder):
    """The settings as they are written, and with every proposal in a comment taken up."""
    frame.to_csv(folder / "cases.csv", index=False)
    write_starter(folder / "cases.csv", target := folder / "audit.toml", Settings())
    text = target.read_text(encoding="utf-8")
    target.write_text(re.sub(r"(?m)^# ([\w.]+ = )", r"\1", text), encoding="utf-8")
    return tomllib.loads(text), load_settings({}, target)


def test_a_credit_sample(loans, tmp_path):
    written, taken_up = started(loans, tmp_path)
    assert written == {
        "data": "cases.csv",
        "outcome": "default",
        "score": "pd",
        "weight": "sample_weight",
        "grade": "rating",
        "groups": ["branch", "age", "married"],
        "protected": ["age", "married"],
        "bands": ["age"],
        "no_bands": ["branch"],
    }
    assert (taken_up.yes_is, taken_up.nouns.action) == ("bad", "declined")


def test_a_doubtful_weight_or_grade_is_only_a_comment(loans, tmp_path):
    loans = loans.rename(columns={"sample_weight": "weight"})
    written, taken_up = started(loans.assign(rating=loans.rating.to_numpy()[::-1]), tmp_path)
    assert not written.keys() & {"weight", "grade"} and "rating" in written["groups"]
    assert (taken_up.weight, taken_up.grade) == ("weight", "rating")


@pytest.mark.parametrize(
    ("outcome", "language", "positives"),
    [
        ("Churn", "en", "leavers"),
        ("compró", "es", "compradores"),
        ("en_mora", "es", "morosos"),
        ("isFraud", "en", "frauds"),
        ("two_year_recid", "en", "reoffenders"),
    ],
)
def test_nouns_follow_the_outcome_and_its_language(loans, tmp_path, outcome, language, positives):
    _, taken_up = started(loans.rename(columns={"default": outcome}), tmp_path)
    assert (taken_up.language, taken_up.nouns.positives) == (language, positives)


def proposed(frame):
    return {guess.key: guess.value for guess in propose(frame, Settings()) if guess.is_set}


def test_a_regression_is_proposed_with_its_interval():
    rng = np.random.default_rng(0)
    forecast = rng.lognormal(4, 1, 500)
    frame = pd.DataFrame(
        {
            "promo": rng.integers(0, 2, 500),
            "price": rng.lognormal(4, 1, 500),
            "units": rng.poisson(forecast),
            "forecast": forecast,
            "forecast_lo": forecast / 2,
            "forecast_hi": forecast * 2,
        }
    )
    found = proposed(frame)
    assert (found["task"], found["outcome"], found["prediction"]) == (
        "regression",
        "units",
        "forecast",
    )
    assert (found["lower"], found["upper"]) == ("forecast_lo", "forecast_hi")
    raw = frame[["promo", "price", "units"]].rename(columns={"units": "target"})
    assert proposed(raw) == {"task": "regression", "outcome": "target", "model": "baseline"}


@pytest.mark.parametrize("pattern", ["p_{}", "{}_prob"])
def test_classes_are_proposed_with_their_probabilities(pattern):
    rng, names = np.random.default_rng(0), np.array(["billing", "returns", "tech"])
    chances, columns = rng.dirichlet(np.ones(3), 500), [pattern.format(name) for name in names]
    frame = pd.DataFrame(chances, columns=columns).assign(
        channel=rng.choice(["mail", "chat", "phone"], 500),
        queue=rng.choice(names, 500),
        predicted=names[chances.argmax(axis=1)],
    )
    found = proposed(frame)
    assert found == {
        "task": "multiclass",
        "outcome": "queue",
        "prediction": "predicted",
        "class_scores": columns,
        "groups": ["channel"],
    }
    assert len(inputs.load(frame, load_settings(found)).rows) == 500


def test_no_outcome_is_made_up_for_a_table_without_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"status": rng.integers(0, 3, 500), "probability": rng.random(500)})
    assert proposed(frame) == {"score": "probability"}


@pytest.mark.parametrize(
    ("customers", "expected"), [(70, (("order_id",), "customer")), (200, (("customer",), None))]
)
def test_a_customer_with_several_orders_is_the_cluster(tmp_path, customers, expected):
    random, data, target = np.random.default_rng(0), tmp_path / "a.csv", tmp_path / "audit.toml"
    score, rows = random.random(200), np.arange(200)
    columns = {"order_id": rows, "customer": [f"C{row % customers}" for row in rows]}
    columns |= {"bought": (random.random(200) < score).astype(int), "prob": score}
    pd.DataFrame(columns).to_csv(data, index=False)
    write_starter(data, target, Settings())
    settings = load_settings({}, target)
    assert (settings.ids, settings.cluster) == expected
