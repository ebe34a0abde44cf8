"""`decide` and `errors` for a model of several classes."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from benchmarks.simulate_multiclass import class_too_likely_in_a_group, too_sure, world
from report_gen.errors import SettingsError
from tests.support import command


def rows(seed, fault=class_too_likely_in_a_group):
    table, options = world(6000, 4, seed, fault=fault)
    table = table.to_pandas()
    return table.assign(said=table[options["class_scores"]].idxmax(axis=1).str[2:]), options


@pytest.fixture(scope="module")
def result():
    table, options = rows(0)
    return report_gen.audit(table, **options)


def coverage(decided):
    pairs = zip(decided.outcome, decided.possible_classes, strict=True)
    return np.mean([outcome in possible.split(" | ") for outcome, possible in pairs])


def test_sets_keep_their_promise_and_unsure_rows_get_no_answer(result):
    decided = result.decide(rows(1)[0])
    assert coverage(decided) == pytest.approx(0.8, abs=0.025)
    is_sure = decided.possible_classes == decided.said
    assert (decided.recommendation == decided.said.where(is_sure, "")).all()
    assert 0.5 < is_sure.mean() < 1


def test_the_correction_gains_on_new_rows_what_it_was_priced_at(result):
    decided, gain = result.decide(rows(1)[0], remedy="best"), result.remedies[0].gain
    gained = (decided.recommendation == decided.outcome).sum() - (
        decided.said == decided.outcome
    ).sum()
    assert gain.metric == "right_answers" and gain.low < gained < gain.high
    assert coverage(decided) == pytest.approx(0.8, abs=0.025)
    assert decided.filter(like="corrected_p_").sum(axis=1).to_numpy() == pytest.approx(1)
    others = decided[decided.a != "a2"]
    assert (others.corrected_p_k01 == others.p_k01).all()
    assert (others.recommendation == others.said).all()


def test_a_temperature_changes_no_answer():
    table, options = rows(0, too_sure)
    decided = report_gen.audit(table, **options).decide(table, remedy="recalibrate")
    assert (decided.recommendation == decided.said).all()
    right = (decided.said == decided.outcome).mean()
    assert decided.corrected_score.mean() == pytest.approx(right, abs=0.015)


def test_a_blank_row_gets_nothing(result):
    new = rows(1)[0].head(3)
    new.loc[1, "p_k00"] = np.nan
    with pytest.warns(UserWarning, match="no recommendation: 1"):
        decided = result.decide(new, remedy="best")
    assert decided.loc[1, ["recommendation", "possible_classes"]].tolist() == ["", ""]
    assert decided.corrected_score.isna().tolist() == [False, True, False]


def test_a_better_challenger_is_recommended_and_applied():
    table, options = rows(0)
    table["second"] = table.outcome.where(table.index % 3 == 0, table.said)
    result = report_gen.audit(table, **options, challenger="second")
    assert result.remedies[0].key == "challenger"
    assert (result.decide(table, remedy="best").recommendation == table.second).all()


def test_a_challenger_that_is_the_outcome_is_not_offered():
    table, options = rows(0)
    result = report_gen.audit(table.assign(second=table.outcome), **options, challenger="second")
    assert "challenger" not in [remedy.key for remedy in result.remedies]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"per_group": "a"}, "has none"),
        ({"assured": True}, "has none"),
        ({"score": "p_k00"}, "no single score"),
    ],
)
def test_what_cannot_apply_is_refused(result, asked, message):
    with pytest.raises(SettingsError, match=message):
        result.decide(rows(1)[0], **asked)


def test_close_calls_need_probabilities():
    table, _ = rows(0)
    result = report_gen.audit(table, outcome="outcome", prediction="said")
    assert (result.decide(table).recommendation == table.said).all()
    with pytest.raises(SettingsError, match="takes class probabilities"):
        result.decide(table, hold_close_calls=True)


def test_errors_are_the_rows_wrongly_put_in_the_class_at_fault(result):
    found, table = result.errors(), rows(0)[0]
    wanted = (table.a == "a2") & (table.said == "k01") & (table.outcome != "k01")
    assert sorted(found.index) == table.index[wanted].tolist()
    assert found.p_k01.is_monotonic_decreasing
    assert set(found.model_class) == {"k01"}


def test_the_commands_work_from_a_stored_run(tmp_path):
    table, options = rows(0)
    table.to_csv(data := tmp_path / "rows.csv", index=False)
    flags = [part for name in options["class_scores"] for part in ("--class-score", name)]
    flags += ["--outcome", "outcome", "--group", "a", "--format", "json", "--out", tmp_path / "out"]
    assert command("run", data, *flags).exit_code == 0
    (run,) = (tmp_path / "out").glob("rows-*")
    assert command("verify", run, data).exit_code == 0
    assert (
        command("decide", run, data, "--remedy", "best", "--to", tmp_path / "d.csv").exit_code == 0
    )
    assert command("errors", run, data, "--to", tmp_path / "e.csv").exit_code == 0
    assert set(pd.read_csv(tmp_path / "d.csv").recommendation) == set(table.outcome)
    assert set(pd.read_csv(tmp_path / "e.csv").cause) == {
        "calibration-gap (too_high): a = a2, class = k01"
    }


def test_probabilities_must_be_named_after_the_audited_classes(result):
    table, options = rows(1)
    chances = table[options["class_scores"]]
    given = result.decide(table.drop(columns=chances.columns), class_scores=chances)
    assert given.recommendation.equals(result.decide(table).recommendation)
    others = chances.set_axis(["w", "x", "y", "z"], axis=1)
    with pytest.raises(SettingsError, match="The run has no class 'w'"):
        result.decide(table.join(others), class_scores=list(others))


def test_a_model_does_not_silently_replace_a_named_column():
    from sklearn.linear_model import LogisticRegression

    (train, options), (table, _) = rows(0), rows(1)
    model = LogisticRegression().fit(train[options["class_scores"]], train.outcome)
    result = report_gen.audit(table, outcome="outcome", model=model)
    assert result.decide(table, prediction="said").recommendation.equals(table.said)
    with pytest.raises(SettingsError, match="not both"):
        result.decide(table, model=model, prediction="said")
