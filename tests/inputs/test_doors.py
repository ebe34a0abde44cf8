"""Through the command and `report_gen.audit`."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import report_gen
from tests.support import command, healthy, stored, text_of

OPTIONS = {"outcome": "outcome", "score": "score", "groups": ["region", "age"], "cluster": "who"}


def table():
    frame, random = healthy(240), np.random.default_rng(1)
    return frame.assign(
        region=frame.region.replace({"North": "Junín", "South": "Lima, Sur", "East": ""}),
        score=frame.score.round(2),
        age=random.integers(18, 80, 240),
        who=np.where(random.random(240) < 0.1, "", random.integers(150, size=240).astype(str)),
        note='a "long";\nnote',
    )


def retyped(frame, random):
    """The same cases in another order and spelling."""
    frame = frame.sample(frac=1, random_state=random).sample(frac=1, axis=1, random_state=random)
    no, yes = random.choice([["0", "1"], ["no", "Sí"], ["FALSE", "TRUE"], ["0.0", "1.0"]])
    style, mark = random.choice(["{}", "{:.4f}", "{:.0%}", "{:.2E}"]), random.choice([".", ","])
    respelt = frame.region.str.upper().str.replace("Í", "I") + " "
    frame = frame.assign(
        outcome=np.where(frame.outcome, yes, no),
        score=[style.format(score).replace(".", mark) for score in frame.score],
        region=frame.region.where(random.random(len(frame)) < 0.8, respelt),
    )
    return frame.rename(columns=random.choice([str, str.upper, " {} ".format]))


def as_text(frame, random):
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=random.choice(list(",;\t|")),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=int(random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    spare = [""] * random.integers(3)
    rows = [[*row, *spare] for row in [list(frame), *frame.to_numpy().tolist()]]
    rows.insert(random.integers(1, len(rows)), [""] * random.choice([0, len(rows[0])]))
    writer.writerows([["Sales, 2026"], []][: random.integers(3)] + rows)
    encoding = str(random.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    return random.choice([bytes, gzip.compress])(text.getvalue().encode(encoding)), encoding


@pytest.fixture(scope="module")
def clean():
    return report_gen.audit(table(), **OPTIONS).audit


@pytest.mark.parametrize("seed", range(40))
def test_every_dialect_gives_the_same_audit(clean, tmp_path, seed):
    random, path, encoding = np.random.default_rng(seed), tmp_path / "cases", None
    frame = retyped(table(), random)
    if seed % 10 == 0:
        frame.to_excel(path := path.with_suffix(".xlsx"), index=False, startrow=seed // 10)
    elif seed % 10 == 1:
        frame.to_parquet(path)
    elif seed % 10 == 2:
        frame.to_json(path, orient="records", lines=True)
    else:
        content, encoding = as_text(frame, random)
        path.write_bytes(content)
    audit = report_gen.audit(path, encoding=encoding, **OPTIONS).audit

    def figures(audit):
        return {
            (e.analysis, str(e.group), str(e.at), e.metric, part): getattr(e, part, None)
            for e in audit.estimates
            for part in ("value", "low", "high")
        }

    assert figures(audit) == pytest.approx(figures(clean), abs=1e-9)


def test_a_counted_table_gets_the_same_groups_and_bands(clean):
    counted = table().value_counts(["region", "age", "outcome", "score"]).reset_index()
    options = OPTIONS | {"cluster": None, "count": "count"}
    assert report_gen.audit(counted, **options).audit.data.groups == clean.data.groups


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("y,prob\n1,0.5\n0,0.5\n", 2, "likeliest for --score is 'prob'"),
        ("y,proba\n1,0.5\n0,high\n", 3, "line 3: 'high'"),
        ("y,proba\n1,0.5\n0,0.5\npending,0.5\n", 3, "--unknown"),
        ("y,proba\ngood,0.5\nbad,0.5\n", 2, "--positive"),
        ("y,proba\n1,700\n0,500\n", 2, "--threshold"),
        ("", 3, "empty"),
    ],
)
def test_bad_input_gets_a_short_message_and_no_run_folder(tmp_path, text, code, said):
    (data := tmp_path / "cases.csv").write_text(text)
    ran = command("run", data, "--outcome", "y", "--score", "proba", "--out", tmp_path / "out")
    assert (ran.exit_code, ran.stdout) == (code, "")
    assert said in ran.stderr
    assert len(ran.stderr) < 400
    assert not list(tmp_path.glob("out/[!.]*"))


@pytest.mark.parametrize(
    ("scores", "threshold", "has"),
    [
        ("score", None, {"auc", "brier"}),
        ("score * 900", 450, {"auc"}),
        ("score > 0.5", None, set()),
    ],
)
def test_what_a_kind_of_score_allows(scores, threshold, has):
    frame = table().eval(f"score = {scores}")
    audit = report_gen.audit(frame, outcome="outcome", score="score", threshold=threshold).audit
    assert {e.metric for e in audit.estimates if e.value is not None} & {"auc", "brier"} == has


def test_cases_that_break_audits():
    """One-class groups, no yes, labels that collide when joined, ties, one group, hundreds."""
    rows = np.arange(1200)
    frame = pd.DataFrame(
        {
            "a": np.where(rows < 600, "x, y", "x"),
            "b": np.where(rows < 600, "z", "y, z"),
            "one": "only",
            "many": [f"shop {row // 4}" for row in rows],
            "y": (rows >= 600) & (rows % 3 == 0),
            "p": np.where(rows % 2, 0.25, 0.5),
        }
    )
    for threshold, yeses in ((0.5, 0.5), (0.9, 0)):
        options = {"outcome": "y", "score": "p", "threshold": threshold}
        estimates = report_gen.audit(frame, groups=list(frame)[:4], **options).audit.estimates
        found = {
            (*e.group.values(), e.metric): e.value for e in estimates if e.analysis == "performance"
        }
        assert found["x, y", "z", "cases"] == found["x", "y, z", "cases"] == 600
        assert found["selection_rate",] == found["only", "selection_rate"] == yeses
        assert (found["x, y", "auc"], found["shop 299", "cases"]) == (None, 4)


def test_init_then_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("cases.csv", sep=";", decimal=",", index=False)
    assert command("init", "cases.csv").exit_code == 0
    assert command("run", "--config", "audit.toml", "--format", "json").exit_code == 0
    assert stored(tmp_path / "output")["data"]["rows_audited"] == 240


def test_labels_reach_the_page_as_text_and_the_rows_are_accounted_for(tmp_path):
    labels = ["NA", "007", "東京", "$a_b$", "=1+1", '<img src="x.png">', "Lima", "Lima", "LIMA"]
    frame = healthy(900).assign(region=labels * 100)
    frame.assign(outcome=frame.outcome.mask(frame.index % 18 == 0)).to_csv(tmp_path / "a.csv")
    result = report_gen.audit(tmp_path / "a.csv", outcome="outcome", score="score", groups="region")
    text = text_of(result)
    assert [label for label in labels if label not in text] == []
    assert "left out" in text_of(result, page_one=True)
