import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from report_gen import DataError
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Sources, no_progress
from report_gen.settings import load_settings
from tests.models.data import FEATURES, audit, raw, value
from tests.support import command, published, stored


def by_hand(rows, numbers, categories, seed):
    """The script of docs/models.md."""
    rows = rows.sort_values([c for c in rows if c in numbers + categories] + ["y"])
    train, test = train_test_split(rows, test_size=0.25, stratify=rows.y, random_state=seed)
    fill = SimpleImputer(strategy="median", add_indicator=True)
    commonest = SimpleImputer(strategy="most_frequent")
    prepare = make_column_transformer(
        (make_pipeline(fill, StandardScaler()), numbers),
        (make_pipeline(commonest, OneHotEncoder(handle_unknown="ignore")), categories),
    )
    model = make_pipeline(prepare, LogisticRegression(max_iter=1000)).fit(train, train.y)
    return test.assign(score=model.predict_proba(test)[:, 1])


def scored(rows, **options):
    settings = load_settings({"outcome": "y", "model": "baseline", **options})
    return load_scored(Sources(rows, model="baseline"), settings, (), no_progress)


def test_figures_match_a_plain_script():
    rows = raw()
    rows.loc[::9, "x"], rows.loc[::13, "region"] = np.nan, np.nan
    result = audit(rows, splits=3)
    audited, *repeated = (by_hand(rows, ["x", "z"], ["region"], seed) for seed in range(4))
    measures = {
        "auc": lambda part: roc_auc_score(part.y, part.score),
        "recall": lambda part: recall_score(part.y, part.score >= 0.5),
    }
    for group in (None, "North", "South"):
        parts = [part[part.region == group] if group else part for part in (audited, *repeated)]
        for metric, measure in measures.items():
            first, *others = map(measure, parts)
            assert value(result, metric, group) == pytest.approx(first)
            for name, summary in {"mean": np.mean, "min": min, "max": max}.items():
                found = value(result, f"{metric}_{name}", group, "stability")
                assert found == pytest.approx(summary(others))


def test_telco_needs_only_an_outcome_and_groups(tmp_path):
    path = published("telco_churn.csv")
    flags = "--model", "baseline", "--outcome", "Churn", "--group", "Contract", "--splits", 1
    assert command("run", path, *flags, "--format", "json", "--out", tmp_path).exit_code == 0
    run = stored(tmp_path)
    assert run["model"]["unused"] == {"customerID": "identifier"}
    assert "leaks" not in run["model"]
    rows = pd.read_csv(path, na_values=[" "]).drop(columns="customerID")
    rows["y"] = rows.pop("Churn") == "Yes"
    numbers = list(rows.select_dtypes("number"))
    test = by_hand(rows, numbers, [c for c in rows if c not in [*numbers, "y"]], 0)
    auc = next(figure["value"] for figure in run["estimates"] if figure["metric"] == "auc")
    assert auc == pytest.approx(roc_auc_score(test.y, test.score), abs=1e-6)


def test_columns_that_say_nothing_of_a_new_case_are_left_out():
    rows = raw(400)
    number = np.arange(len(rows))
    rows = rows.assign(
        ticket=[f"T{i}" for i in number],
        row=number + 1000,
        storeId=number % 40,
        customer=number // 2,
        country="PE",
        signed=pd.Timestamp("2026-01-01") + pd.to_timedelta(number, "D"),
        paid=number % 30,
        income=number**2,
        member=number % 2 == 0,
    )
    facts = audit(rows, cluster="customer").audit.model
    assert facts.features == (*FEATURES, "paid", "income", "member")
    assert facts.unused == dict.fromkeys(["ticket", "row", "storeId"], "identifier") | {
        "customer": "cluster",
        "country": "constant",
        "signed": "date",
    }
    assert audit(rows, features=["x", "signed"]).audit.model.features == ("x", "signed")


def test_the_order_of_rows_changes_nothing():
    rows = raw(400).round(0).assign(customer=np.arange(400) // 3)
    for options in ({"features": ["x"]}, {"cluster": "customer"}):
        first, second = (
            audit(table, splits=2, **options).audit
            for table in (rows, rows.sample(frac=1, random_state=0))
        )
        assert [f.value for f in first.estimates] == pytest.approx(
            [f.value for f in second.estimates]
        )


def test_a_counted_row_equals_that_many_rows():
    rows = raw().round(0)
    counted = rows.value_counts().rename("n").reset_index()
    plain, grouped = audit(rows, splits=2).audit, audit(counted, splits=2, count="n").audit
    assert [f.value for f in grouped.estimates] == pytest.approx([f.value for f in plain.estimates])
    for ledger in (plain.data, grouped.data):
        assert ledger.rows_audited + ledger.rows_trained_on == ledger.rows_read
    assert (plain.data.rows_audited, plain.model.training_cases) == (200, 600)


def test_no_cluster_that_was_trained_on_is_audited_or_in_the_history():
    rows = raw(1500)
    rng = np.random.default_rng(0)
    rows["customer"] = rng.integers(400, size=len(rows))
    rows["day"] = rng.choice(["2026-01-10", "2026-02-10", "2026-03-10"], len(rows))
    result = scored(rows, cluster="customer", date="day", period="2026-03", name="m")
    trained = set(result.modelled.train.cluster.codes)
    assert len(result.earlier) > 100
    assert not trained & {*result.cases.cluster.codes, *result.earlier.cluster.codes}
    ledger = result.ledger
    assert ledger.rows_audited + ledger.rows_trained_on + ledger.rows_outside_period == len(rows)


def test_with_training_rows_every_row_is_audited():
    result = audit(raw(300, 2).assign(extra=np.arange(300) % 7), train=raw(500, 1)).audit
    assert (result.data.rows_audited, result.model.training_cases) == (300, 500)
    assert result.model.unused == {"extra": "not-in-training"}


@pytest.mark.parametrize(
    "leak",
    [
        lambda rows: rows.y * 5 + rows.x,
        lambda rows: rows.z.where(rows.y == 1),
        lambda rows: np.where(rows.y == 1, "closed", "open"),
        lambda rows: np.where(rows.y == 1, 0, rows.z),
    ],
)
def test_a_feature_that_gives_the_outcome_away_is_found(leak):
    (found,) = audit(raw().assign(later=leak)).audit.model.leaks
    assert found.feature == "later"
    assert found.low <= found.auc <= found.high


def test_many_categories_and_a_rare_outcome_are_no_leak():
    rng = np.random.default_rng(0)
    rows = raw(3000).assign(y=rng.random(3000) < 0.01, shop=rng.integers(400, size=3000))
    assert not audit(rows.astype({"shop": str}), threshold=0.01).audit.model.leaks


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (raw(50).assign(y=np.arange(50) == 0), {}, "both outcomes"),
        (raw(50).assign(shop="one"), {"cluster": "shop"}, "more clusters"),
        (raw(50)[["y"]].assign(region="x"), {}, "no column to learn from"),
        (raw(50).assign(n=10**6), {"count": "n"}, "too many for the baseline"),
    ],
)
def test_rows_that_cannot_give_a_baseline(rows, options, words):
    with pytest.raises(DataError, match=words):
        audit(rows, **options)
