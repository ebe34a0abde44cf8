import inspect
import json

import numpy as np
import pandas as pd
import pytest

import report_gen
from tests.support import HEALTHY_OPTIONS, SALES, SALES_FLAGS, SALES_OPTIONS, command, healthy


@pytest.fixture(scope="module")
def sales():
    return report_gen.audit(SALES, **SALES_OPTIONS)


def test_a_table_has_a_row_for_each_group(sales):
    table = sales.table("segmento")
    assert list(table.index) == ["Bodega", "Horeca", "Mayorista", "Minimarket"]
    bodega = table.loc["Bodega", ["cases", "recall", "recall_low", "recall_high"]]
    assert list(bodega) == pytest.approx([174, 0.4068, 0.2909, 0.5341], abs=5e-5)
    assert sales.table("ciudad", "segmento").loc[("cusco", "Bodega"), "cases"] == 27
    assert list(sales.table()["cases"]) == [750]
    assert list(sales.table(analysis="calibration").index) == list(range(1, 11))


def test_what_is_unavailable_is_a_missing_number():
    frame = pd.read_csv(SALES).assign(said=lambda f: f.prob >= 0.5)
    table = report_gen.audit(frame, outcome="compro", prediction="said", groups="canal").table()
    assert table["auc"].dtype == float
    assert table["auc"].isna().all()


def test_a_column_that_was_not_audited_is_refused(sales):
    with pytest.raises(report_gen.SettingsError, match="segmento"):
        sales.table("region")


def test_paths_frames_and_arrays_agree_and_nothing_is_touched(sales, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv(SALES)
    before, groups = frame.copy(), SALES_OPTIONS["groups"]
    both_classes = np.column_stack([1 - frame.prob, frame.prob])
    results = (
        report_gen.audit(frame, **SALES_OPTIONS),
        report_gen.audit(frame[groups], outcome=frame.compro, score=both_classes, groups=groups),
        report_gen.audit(
            outcome=list(frame.compro), score=frame.prob.values, groups=[frame[g] for g in groups]
        ),
    )
    for result in results:
        pd.testing.assert_frame_equal(result.table("canal"), sales.table("canal"))
    pd.testing.assert_frame_equal(frame, before)
    assert not list(tmp_path.iterdir())


def test_saved_json_is_strict_and_opens_whole(sales, tmp_path):
    path = sales.save(tmp_path / "audit.json")
    json.loads(path.read_text(), parse_constant=pytest.fail)
    assert report_gen.load(path).audit == sales.audit


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"treshold": 0.3}, "Did you mean 'threshold'"), ({"send": True}, "only by the command")],
)
def test_wrong_keywords_are_refused(keywords, message):
    with pytest.raises(report_gen.SettingsError, match=message):
        report_gen.audit(SALES, **SALES_OPTIONS, **keywords)


def test_an_unknown_kind_of_file_is_refused(sales, tmp_path):
    with pytest.raises(report_gen.SettingsError, match=r"\.pdf"):
        sales.save(tmp_path / "audit.docx")


@pytest.mark.parametrize("written", [".45", "+0.45", "0,45", "4.5e-1", np.float64(0.45)])
def test_numbers_are_taken_as_people_write_them(written):
    rule = {"metric": "auc", "at_least": np.float64(0.6)}
    result = report_gen.audit(
        SALES, outcome="compro", score="prob", threshold=written, require=[rule]
    )
    assert (result.audit.scoring.threshold, result.exit_code) == (0.45, 0)


def test_a_number_that_could_be_read_two_ways_is_refused():
    with pytest.raises(report_gen.SettingsError, match="--value-per-positive"):
        report_gen.audit(SALES, **SALES_OPTIONS, value_per_positive="1,200", cost_per_yes=1)


def test_a_keyword_replaces_its_alternative_in_the_file(tmp_path):
    (config := tmp_path / "audit.toml").write_text('outcome = "compro"\nmodel = "baseline"')
    assert report_gen.audit(SALES, config=config, score="prob").audit.model is None


def test_settings_that_a_finished_audit_would_ignore_are_refused(sales, tmp_path):
    with pytest.raises(report_gen.SettingsError, match="does not take threshold"):
        sales.decide(SALES, threshold=0.9)
    with pytest.raises(report_gen.SettingsError, match="does not take coverage"):
        sales.save(tmp_path / "a.json", coverage=0.9)


def test_arrays_serve_for_calibration_rows_and_new_rows_too():
    audited, held = healthy(600), healthy(400, seed=1)
    named = report_gen.audit(audited, outcome="outcome", score="score", calibration=held)
    arrays = report_gen.audit(
        audited[["region"]],
        outcome=audited.outcome.values,
        score=audited.score.values,
        calibration=(held, held.outcome.values, held.score.values),
    )
    assert arrays.audit.estimates == named.audit.estimates
    both_classes = np.column_stack([1 - held.score, held.score])
    decided = arrays.decide(held[["region"]], score=both_classes)
    assert decided.recommendation.equals(named.decide(held).recommendation)


def test_columns_may_be_numbers_or_share_a_name_with_a_place():
    frame = healthy(600)
    numbered = frame.set_axis(range(4), axis=1)
    result = report_gen.audit(numbered, outcome=3, score=2, groups=[0])
    assert len(result.table(0)) == 4
    assert len(result.decide(numbered, per_group=0)) == 600
    result = report_gen.audit(
        frame.assign(rule=frame.region), **HEALTHY_OPTIONS | {"groups": "rule"}
    )
    assert ("North", "observed") in [
        key[:2] for key in result.table("rule", analysis="thresholds").index
    ]
    with pytest.raises(report_gen.SettingsError, match="the analyses are"):
        result.table("rule", analysis="ranking")


def test_a_derived_group_keeps_its_name():
    frame = healthy(600)
    result = report_gen.audit(frame, **HEALTHY_OPTIONS | {"groups": [frame.region.str[0]]})
    assert list(result.table("region").index) == ["E", "N", "S", "W"]


def test_nothing_is_saved_into_a_run_folder(sales, tmp_path):
    ran = command("run", SALES, *SALES_FLAGS, "--format", "json", "--out", tmp_path)
    with pytest.raises(report_gen.SettingsError, match="run folder"):
        sales.save(ran.stdout.splitlines()[0])


def test_search_and_unknown_may_be_written_in_the_plural():
    frame = healthy(200)
    result = report_gen.audit(
        frame, outcome="outcome", score="score", searches=["region"], unknowns=["pending"]
    )
    assert (result.audit.settings.search, result.audit.settings.unknown) == (
        ("region",),
        ("pending",),
    )


def test_findings_and_causes_make_a_frame():
    result = report_gen.audit(SALES, **SALES_OPTIONS)
    table = pd.DataFrame(result.flagged)
    assert table.code.tolist() == [finding.code for finding in result.flagged]
    assert table.group[0] == result.flagged[0].group
    assert pd.DataFrame(result.causes).nature.tolist() == [c.nature for c in result.causes]


def test_the_signature_shows_the_keywords():
    assert {"outcome", "groups", "config"} <= set(inspect.signature(report_gen.audit).parameters)
