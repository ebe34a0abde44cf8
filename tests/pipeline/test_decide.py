import datetime

import msgspec
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import report_gen
from report_gen import DataError, SettingsError
from report_gen.results.questions.remedies import Remedy
from report_gen.results.tasks.binary import close_calls
from tests.support import HEALTHY_OPTIONS, SALES, SALES_FLAGS, command, healthy

NEW = 'code,segmento,prob,note\n007,Bodega,0.36,=1+1\n8,Horeca,0.50,"a, ""b"""\n9,Kiosco,0.90,\n'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    assert command("run", SALES, *SALES_FLAGS, "--format", "json", "--out", out).exit_code == 0
    return next(out.glob("*/audit.json")).parent


@pytest.fixture
def new(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(NEW)
    return path


def answers(result, frame, **options):
    return result.decide(frame, **options).recommendation.tolist()


def test_every_line_is_kept_and_gains_an_answer(run, new):
    to = new.with_name("out.csv")
    done = command("decide", run, new, "--to", to)
    assert (done.exit_code, done.stdout.strip()) == (0, str(to))
    added = ["recommendation", "no", "", "yes"]
    assert to.read_text().splitlines() == [
        f"{line},{cell}" for line, cell in zip(NEW.splitlines(), added, strict=True)
    ]
    assert new.read_text() == NEW


def test_a_group_gets_its_own_cutoff_and_an_unseen_one_the_shared(run, new):
    new.write_text("segmento,prob\n bodega,0.36\nBodega,0.32\nHoreca,0.36\nKiosco,0.9\nBodega,\n")
    for name, flags, second in (("a.csv", [], "no"), ("b.csv", ["--assured"], "yes")):
        to = new.with_name(name)
        done = command("decide", run, new, "--to", to, "--per-group", "segmento", *flags)
        found = pd.read_csv(to, keep_default_na=False).recommendation.tolist()
        assert found == ["yes", second, "no", "yes", ""]
        assert "got the shared cut-off: 1." in done.stderr
        assert "without a score got no recommendation: 1." in done.stderr


def test_the_files_own_way_of_writing_is_kept(run, new):
    new.write_bytes("año;prob\r\nPerú;0,91\r\n".encode("cp1252"))
    to = new.with_name("out.csv")
    command("decide", run, new, "--to", to, "--encoding", "cp1252")
    assert to.read_bytes().decode("cp1252") == "año;prob;recommendation\r\nPerú;0,91;yes\r\n"


def test_a_workbook_holds_text_as_text_and_scores_as_numbers(run, new):
    command("decide", run, new, "--to", new.with_name("out.xlsx"))
    cells = openpyxl.load_workbook(new.with_name("out.xlsx")).active[2]
    assert [cell.value for cell in cells] == ["007", "Bodega", 0.36, "=1+1", "no"]
    assert cells[3].data_type == "s"


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.parquet", pd.read_parquet),
        ("out.xlsx", lambda path: pd.read_excel(path, engine="openpyxl")),
        ("out.csv.gz", pd.read_csv),
        ("out.tsv", pd.read_table),
        ("out.jsonl", lambda path: pd.read_json(path, lines=True)),
    ],
)
def test_typed_rows_survive_every_format(run, tmp_path, name, read):
    day = datetime.date(2026, 3, 14)
    frame = pd.DataFrame({"prob": [0.9, 0.1], "n": [1, 2], "day": day, "tags": [["a"], []]})
    frame.to_parquet(tmp_path / "new.parquet")
    command("decide", run, tmp_path / "new.parquet", "--to", tmp_path / name)
    back = read(tmp_path / name)
    assert back.columns.tolist() == [*frame.columns, "recommendation"]
    assert back[["prob", "n"]].equals(frame[["prob", "n"]])
    assert (pd.to_datetime(back.day).dt.date == day).all()
    assert back.recommendation.tolist() == ["yes", "no"]


def test_the_input_is_never_overwritten_by_any_name(run, new):
    new.with_name("soft.csv").symlink_to(new)
    new.with_name("hard.csv").hardlink_to(new)
    for name in ("new.csv", "soft.csv", "hard.csv", "absent/../new.csv"):
        done = command("decide", run, new, "--to", new.parent / name)
        assert (done.exit_code, new.read_text()) == (2, NEW)
        assert "would change the input" in done.stderr


def test_another_file_is_never_overwritten(run, new):
    to = new.with_name("out.csv")
    assert [command("decide", run, new, "--to", to).exit_code for _ in range(2)] == [0, 0]
    to.write_text("notes")
    assert (command("decide", run, new, "--to", to).exit_code, to.read_text()) == (2, "notes")
    assert command("decide", run, new, "--to", run / "out.csv").exit_code == 2


@pytest.mark.parametrize(
    ("text", "flags", "code", "words"),
    [
        ("prob,recommendation\n0.9,x\n", [], 3, "already have a column"),
        ("prob\n73\n", [], 3, "same scale"),
        ("other\n0.7\n", [], 2, "prob"),
        (NEW, ["--per-group", "note"], 2, "'segmento'"),
        ("prob\n0.7\n", ["--per-group", "segmento"], 2, "segmento"),
    ],
)
def test_what_cannot_be_decided_is_refused(run, new, text, flags, code, words):
    new.write_text(text)
    done = command("decide", run, new, "--to", new.with_name("out.csv"), *flags)
    assert (done.exit_code, new.with_name("out.csv").exists()) == (code, False)
    assert words in done.stderr


def test_a_frame_comes_back_as_its_own_kind(run, new):
    frame = pd.DataFrame({"prob": [0.9, 0.5, 0.1]}, index=[7, 7, 3])
    back = report_gen.decide(run, frame)
    assert back.equals(frame.assign(recommendation=["yes", "", "no"]))
    assert frame.columns.tolist() == ["prob"]
    for other in (pl.from_pandas(frame), pl.from_pandas(frame).lazy(), pa.table(frame)):
        assert report_gen.decide(run, other).to_pandas().recommendation.iloc[0] == "yes"
    assert report_gen.decide(run, new).prob.tolist() == [0.36, 0.5, 0.9]


def test_decisions_repeat_the_price_in_the_report():
    frame = healthy(800).assign(score=lambda f: (800 - 500 * f.score).round(), age=range(800))
    options = {"groups": ["age"], "threshold": 550, "lower_is_positive": True}
    result = report_gen.audit(frame, **HEALTHY_OPTIONS | options)
    yeses = result.table("age", analysis="thresholds").yeses.groupby("rule").sum()
    assert answers(result, frame).count("yes") == (frame.score <= 550).sum()
    assert answers(result, frame, per_group="age").count("yes") == yeses["observed"]
    assert answers(result, frame, per_group="age", assured=True).count("yes") == yeses["assured"]
    assured = result.table(analysis="thresholds").yeses.xs("assured").iloc[0]
    assert answers(result, frame, assured=True).count("yes") == assured


def test_bars_per_group_are_used_where_the_report_recommends_them():
    frame = healthy(1000)
    result = report_gen.audit(frame, calibration=healthy(2500, 1), **HEALTHY_OPTIONS)
    assert result.audit.abstention.enough_per_group == ("channel",)
    rates = result.table(analysis="abstention").no_answer_rate.reset_index()
    expected = rates.query("column == 'channel'").no_answer_rate.item()
    assert answers(result, frame, per_group="channel").count("") / 1000 == expected
    assert answers(result, frame, per_group="region").count("") == answers(result, frame).count("")


def test_a_run_of_given_decisions_has_no_shared_cutoff():
    frame = healthy(400).assign(taken=lambda f: f.score > 0.6)
    result = report_gen.audit(frame, prediction="taken", **HEALTHY_OPTIONS)
    with pytest.raises(SettingsError, match=r"no column 'taken' \(--prediction\)"):
        result.decide(frame.drop(columns="taken"))
    decisions = report_gen.audit(frame, outcome="outcome", prediction="taken")
    with pytest.raises(SettingsError, match="no shared cut-off"):
        decisions.decide(frame)
    new = pd.DataFrame({"region": ["East", "Moon"], "score": 0.99})
    with pytest.warns(UserWarning, match="got no recommendation: 1"):
        assert answers(result, new, per_group="region") == ["yes", ""]


def test_only_the_audited_model_scores_new_rows(tmp_path):
    from sklearn.linear_model import LogisticRegression
    from skops.io import dump

    frame = healthy(400).rename(columns={"score": "x"})
    frame.to_csv(tmp_path / "data.csv", index=False)
    for name, strength in (("audited", 1), ("other", 0.1)):
        model = LogisticRegression(C=strength).fit(frame[["x"]], frame.outcome)
        dump(model, tmp_path / f"{name}.skops")
    flags = "--outcome", "outcome", "--format", "json", "--out", tmp_path / "runs"
    command("run", tmp_path / "data.csv", "--model", tmp_path / "audited.skops", *flags)
    (tmp_path / "new.csv").write_text("x\n0.99\n0.01\n")
    run, to = next(tmp_path.glob("runs/*/audit.json")), tmp_path / "out.csv"
    decide = "decide", run, tmp_path / "new.csv", "--to", to
    assert command(*decide).exit_code == 2
    assert command(*decide, "--model", tmp_path / "other.skops").exit_code == 3
    assert command(*decide, "--model", tmp_path / "audited.skops").exit_code == 0
    assert to.read_text() == "x,recommendation\n0.99,yes\n0.01,no\n"
    with pytest.raises(DataError, match="not the file that was audited"):
        report_gen.decide(run, frame, model=tmp_path / "other.skops")
    assert "recommendation" in report_gen.decide(run, frame, model=tmp_path / "audited.skops")


def test_nothing_is_written_anywhere_in_a_run_folder(run, new):
    before = sorted(run.rglob("*"))
    for arguments in (
        ["decide", run, new, "--to", run / "sub" / "out.csv"],
        ["render", run, "--format", "json", "--out", run / "sub"],
        ["run", SALES, *SALES_FLAGS, "--format", "json", "--out", run],
    ):
        done = command(*arguments)
        assert (done.exit_code, "is a run folder" in done.stderr) == (2, True)
    assert sorted(run.rglob("*")) == before


def test_probabilities_are_not_cut_at_a_threshold_in_points():
    frame = healthy()
    points = frame.assign(score=frame.score * 100)
    result = report_gen.audit(points, threshold=50, **HEALTHY_OPTIONS)
    with pytest.raises(DataError, match="all lie between 0 and 1"):
        result.decide(frame)
    with pytest.warns(UserWarning, match="all lie between 0 and 1"):
        assert answers(result, frame[:1]) == ["no"]
    assert answers(result, points).count("yes") == (frame.score >= 0.5).sum()


def test_decisions_cannot_set_the_bar():
    decisions = healthy(seed=1).eval("score = (score > 0.5) * 1")
    with pytest.raises(DataError, match="all 0 or 1"):
        report_gen.audit(healthy(), calibration=decisions, **HEALTHY_OPTIONS)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_ids_and_dates_are_written_as_they_were_shown(run, tmp_path, suffix):
    data, day = tmp_path / f"new.{suffix}", pd.Timestamp("2026-11-02")
    seen = [day, day + pd.Timedelta(hours=9)]
    frame = pd.DataFrame({"id": [172, 173], "day": day, "seen": seen, "prob": [0.01, 0.99]})
    getattr(frame, "to_excel" if suffix == "xlsx" else "to_parquet")(data, index=False)
    for name in ("out.csv", "out.jsonl"):
        assert command("decide", run, data, "--to", tmp_path / name).exit_code == 0
    first = (tmp_path / "out.csv").read_text().splitlines()[1]
    assert first == "172,2026-11-02,2026-11-02 00:00:00,0.01,no"
    assert (tmp_path / "out.jsonl").read_text().startswith('{"id":172,"day":"2026-11-02')


def test_a_date_format_is_refused_as_no_date_is_read(run, new):
    to = new.with_name("out.csv")
    assert command("decide", run, new, "--to", to, "--date-format", "%d/%m/%Y").exit_code == 2
    with pytest.raises(SettingsError, match="does not take date_format"):
        report_gen.decide(run, new, date_format="%d/%m/%Y")


def test_close_calls_are_held_only_where_advised_or_asked_for():
    frame = healthy(9000, intercept=-4.8)
    rare = report_gen.audit(frame, threshold=0.1, **HEALTHY_OPTIONS)
    assert "review" not in [remedy.key for remedy in rare.remedies]
    assert answers(rare, frame) == ["yes" if score >= 0.1 else "no" for score in frame.score]
    assert answers(rare, frame, hold_close_calls=True).count("") > 100
    high = report_gen.audit(healthy(), threshold=0.8, **HEALTHY_OPTIONS)
    assert "" not in answers(high, healthy())
    points = report_gen.audit(
        healthy().eval("score = score * 900"), threshold=450, **HEALTHY_OPTIONS
    )
    with pytest.raises(SettingsError, match="no band"):
        points.decide(frame, hold_close_calls=True)


def test_a_run_of_format_1_holds_what_its_report_advises(new):
    run = SALES.with_name("format-1") / "sales-2026-12"
    assert report_gen.decide(run, new).recommendation.tolist() == ["no", "", "yes"]
    with pytest.raises(SettingsError, match="no remedy cut-off"):
        report_gen.decide(run, new, remedy="cut-off")


def test_a_budget_goes_to_the_top_of_the_new_rows():
    result = report_gen.audit(
        healthy().assign(day="2026-01-05"), top="10%", date="day", **HEALTHY_OPTIONS
    )
    new = healthy(400, seed=1, intercept=-3)
    assert set(new.index[result.decide(new).recommendation == "yes"]) == set(
        new.score.nlargest(40).index
    )
    assert sorted(set(answers(result, new))) == ["no", "yes"]
    assert answers(result, new, top=25).count("yes") == 25
    assert answers(result, new, per_group="region").count("yes") == 40
    dated = result.decide(new.assign(day=["2026-02-03"] * 100 + ["2026-03-03"] * 300))
    assert dated.query("recommendation == 'yes'").day.value_counts().tolist() == [30, 10]
    with pytest.raises(SettingsError, match="can be met"):
        result.decide(new.assign(score=(new.index % 4 + 1) / 5))
    with pytest.raises(SettingsError, match="keeps to the budget"):
        result.decide(new, assured=True)
    with pytest.raises(SettingsError, match="Audit with --top first"):
        report_gen.audit(healthy(), **HEALTHY_OPTIONS).decide(new, top=25)


def test_a_correction_is_applied_from_audit_json_alone(tmp_path):
    frame = healthy(4000)
    frame.loc[frame.region == "East", "score"] *= 0.6
    alone = report_gen.audit(frame, **HEALTHY_OPTIONS).save(tmp_path / "alone.json")
    (tmp_path / "new.csv").write_text("region,score\n east,0.45\nWest,0.45\nMoon,0.45\nEast,\n")
    flags = alone, tmp_path / "new.csv", "--to", tmp_path / "out.csv", "--remedy"
    assert command("decide", *flags, "recalibrate", "--assured").exit_code == 2
    assert command("decide", *flags, "mend").exit_code == 2
    assert command("decide", *flags, "recalibrate").exit_code == 0
    found = pd.read_csv(tmp_path / "out.csv")
    assert found.corrected_score[:3].tolist() == pytest.approx([0.75, 0.45, 0.45], abs=0.05)
    assert found.recommendation.fillna("").tolist() == ["yes", "no", "no", ""]


@pytest.mark.parametrize("spare", ["", ","], ids=["regular", "a-spare-cell"])
def test_a_long_file_is_handed_back_in_parts_with_each_answer_on_its_row(run, tmp_path, spare):
    scores = [("0.01", "no"), ("", ""), ("0.990", "yes")] * 7000
    lines = [f'{row:06},{score},"{"x" * 100}, y"' for row, (score, _) in enumerate(scores)]
    data, to = tmp_path / "long.csv", tmp_path / "out.csv"
    data.write_text("\n".join(["code,prob,note", *lines[:9], ",,", *lines[9:]]) + f"{spare}\n,,\n")
    for _ in range(2):  # the same result may be written twice
        assert command("decide", run, data, "--to", to).exit_code == 0
    assert to.read_text().splitlines()[1:] == [
        f"{line},{answer}" for line, (_, answer) in zip(lines, scores, strict=True)
    ]
    to.write_bytes(to.read_bytes() + b"more")
    assert "already exists" in command("decide", run, data, "--to", to).stderr


@pytest.mark.parametrize("by_model", [False, True])
def test_given_decisions_are_kept_but_for_the_close_calls(by_model):
    from sklearn.linear_model import LogisticRegression

    frame = healthy(4000).assign(taken=lambda f: (f.score > 0.5).map({True: "Y", False: "N"}))
    options = HEALTHY_OPTIONS | {"prediction": "taken"}
    if by_model:
        other = healthy(4000, seed=1)
        options |= {
            "score": None,
            "model": LogisticRegression().fit(other[["score"]], other.outcome),
        }
    result = report_gen.audit(frame, **options)
    assert close_calls(result.audit).advised
    new = pd.DataFrame({"score": [0.01, 0.5, 0.99, 0.99, 0.99], "said": ["N", "Y", "Y", "N", None]})
    with pytest.warns(UserWarning, match="without a decision got no recommendation: 1"):
        assert answers(result, new, prediction="said") == ["no", "", "yes", "no", ""]
    assert answers(result, new[:3].rename(columns={"said": "taken"}), remedy="review")[1] == ""


def test_todays_rule_stays_until_a_groups_own_model_is_trained():
    frame = healthy(400)
    result = report_gen.audit(frame, **HEALTHY_OPTIONS)
    own = Remedy(key="own-model", recommended=True, groups=({"region": "East"},))
    advised = report_gen.Result(msgspec.structs.replace(result.audit, remedies=(own,)))
    with pytest.warns(UserWarning, match="must train first, so today's rule was kept"):
        assert answers(advised, frame, remedy="best") == answers(result, frame)
    with pytest.raises(SettingsError, match="keeps no models"):
        advised.decide(frame, remedy="own-model")
