import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from report_gen import SettingsError, inputs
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
    assert inputs.suggestion(SALES, Settings(), "outcome").endswith("--outcome is 'compro'.")
    assert inputs.suggestion(SALES, Settings(), "score").endswith("--score is 'prob'.")
    assert inputs.suggestion(tmp_path / "absent.csv", Settings(), "score") == ""
