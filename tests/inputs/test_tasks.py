"""The kind of outcome is settled only where the columns leave no doubt."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, SettingsError, report
from report_gen.cases import Amounts, ClassCases, Classified, Estimated
from report_gen.inputs.arrays import with_arrays
from report_gen.inputs.unlabelled import load_unlabelled
from report_gen.settings import load_settings
from tests.inputs.scoring import cases, load
from tests.support import published

RNG = np.random.default_rng(0)
N = 300
PRICE = RNG.lognormal(5, 1, N)
CODES = RNG.integers(0, 4, N)
NAMES = np.array(["N", "S", "F", "very fast"])
CHANCES = RNG.dirichlet(np.ones(4), N)
SCORES = [f"p_{name}".replace(" ", "_") for name in NAMES]
CLASSES = pd.DataFrame(CHANCES, columns=SCORES).assign(y=NAMES[CODES], d=NAMES[np.roll(CODES, 1)])
AMOUNTS = pd.DataFrame({"y": PRICE.round(2), "d": PRICE * RNG.lognormal(0, 0.2, N)})


def predicted(frame, **options):
    return load(frame, **{"score": None, "prediction": "d"} | options)


def scored(frame, **options):
    return load(frame, **{"score": None, "class_scores": SCORES} | options)


def names_of(classes):
    return [classes.labels[code] for code in classes.codes]


@pytest.mark.parametrize(
    ("outcome", "prediction", "task"),
    [
        (PRICE, PRICE * 1.1, "regression"),
        (PRICE.round(), (PRICE * 1.3).round(), "regression"),
        (RNG.poisson(1, N), RNG.gamma(2, 0.5, N), "regression"),
        (PRICE * (CODES == 0), PRICE / 4, "regression"),
        (NAMES[CODES], NAMES[CODES], "multiclass"),
        (CODES == 0, CODES < 2, "binary"),
        (CODES, np.roll(CODES, 1), None),
        (CODES / 2, CODES / 2, "regression"),
        (np.arange(N) % 40, np.arange(N) % 40, None),
        (CODES.clip(0, 2), CHANCES[:, 0], None),
    ],
)
def test_the_task_from_the_columns(refused, outcome, prediction, task):
    frame = pd.DataFrame({"y": outcome, "d": prediction})
    if task:
        assert predicted(frame).cases.scoring.task == task
    else:
        with refused(SettingsError, "--task regression", "--task multiclass"):
            predicted(frame)
        assert predicted(frame, task="regression").cases.scoring.kind == "amount"


@pytest.mark.parametrize("stray", ["pending", "9", "maybe"])
@pytest.mark.parametrize("options", [{}, {"positive": 1}, {"score": None, "prediction": "d"}])
def test_a_stray_third_outcome_is_an_error_with_both_ways_out(refused, stray, options):
    frame = cases(N).assign(d=lambda d: d.p > 0.5).astype({"y": str})
    frame.loc[4, "y"] = stray
    with refused(DataError, "row 5", repr(stray), "--unknown", "--task binary and --positive"):
        load(frame, **options)


def test_an_amount_is_not_audited_against_a_probability(refused):
    with refused(DataError, "--task regression"):
        load(cases(N).assign(y=PRICE))


@pytest.mark.parametrize("positive", NAMES)
def test_one_class_against_the_rest(positive):
    options = {"task": "binary", "positive": positive}
    is_yes, other = CLASSES.d == positive, "N" if positive == "F" else "F"
    for said in (CLASSES.d, is_yes.astype(int), CLASSES.d.where(is_yes, other)):
        frame = CLASSES.assign(d=said)
        found = predicted(frame, **options)
        assert found.cases.positive.tolist() == (CLASSES.y == positive).tolist()
        assert found.cases.decision.tolist() == (CLASSES.d == positive).tolist()
        assert (found.ledger.positive, found.ledger.negative) == (positive, None)


@pytest.mark.parametrize(
    ("frame", "option", "value", "advice"),
    [
        (AMOUNTS, "threshold", 5, "an amount"),
        (AMOUNTS, "grade", "d", "an amount"),
        (AMOUNTS, "yes_is", "bad", "an amount"),
        (CLASSES, "positive", "F", "--task binary and --positive"),
        (CLASSES, "score", "p_F", "--class-score"),
    ],
)
def test_options_of_another_task_are_refused(refused, frame, option, value, advice):
    with refused(SettingsError, f"--{option.replace('_', '-')} is for a yes/no outcome", advice):
        predicted(frame, **{option: value})


def test_amounts_with_all_that_goes_with_them(refused):
    frame = cases(N).assign(**AMOUNTS, low=PRICE / 2, high=PRICE * 2, old=PRICE, w=2.5, n=2)
    frame.loc[:149, "day"] = frame.day.str.replace("-12-", "-10-")
    frame.loc[[200, 201, 202], "y"] = [np.nan, -1, -1]
    options = {"lower": "low", "upper": "high", "challenger": "old", "weight": "w", "count": "n"}
    options |= {"date": "day", "period": "2026-12", "unknown": "-1", "calibration": AMOUNTS}
    found = predicted(frame, **options)
    rows, own = found.cases, frame.iloc[found.cases.position]
    assert {type(rows), type(found.earlier), type(found.calibration)} == {Amounts}
    assert np.all(np.diff(rows.score) >= 0) and np.all(rows.mass == 5)
    ours = np.column_stack([rows.actual, rows.score, rows.lower, rows.upper, rows.challenger])
    np.testing.assert_array_equal(ours, own[["y", "d", "low", "high", "old"]])
    reasons = [(entry.reason, entry.rows) for entry in found.ledger.left_out]
    assert reasons == [("blank-outcome", 1), ("unknown-outcome", 2)]
    assert (type(found.population), len(found.population)) == (Estimated, 150)
    assert load(AMOUNTS, score="d").cases.scoring.kind == "amount"
    with refused(DataError, "right way round"):
        predicted(frame, lower="high", upper="low")
    with refused(DataError, "same outcome"):
        predicted(frame.assign(y=7.5), task="regression")
    with refused(DataError, "row 1:", "'sold' is not a number"):
        predicted(AMOUNTS.assign(y=["sold", *AMOUNTS.y[1:]]))


def test_a_row_of_totals_is_no_case(refused):
    total = AMOUNTS.sum().round().to_frame().T
    subtotals = AMOUNTS.groupby(AMOUNTS.index % 3).sum()
    for extra in ([total], [subtotals, total]):
        with refused(DataError, "total of the other rows"):
            predicted(pd.concat([AMOUNTS, *extra]))
    one_large_claim = AMOUNTS.assign(y=[AMOUNTS.y[1:].sum(), *AMOUNTS.y[1:]])
    assert len(predicted(one_large_claim).cases) == N


@pytest.mark.parametrize("pattern", ["{}", "p_{}", "prob {}", "{}_prob", ".pred_{}", "P({})"])
def test_class_scores_are_matched_by_name(pattern):
    columns = [pattern.format(name) for name in NAMES]
    frame = CLASSES.rename(columns=dict(zip(SCORES, columns, strict=True)))
    rows = scored(frame, class_scores=columns[::-1]).cases
    assert (type(rows), rows.scoring.kind) == (ClassCases, "class-probability")
    assert rows.outcome.labels == tuple(NAMES[::-1])
    np.testing.assert_array_equal(rows.class_scores, CHANCES[rows.position, ::-1])
    np.testing.assert_array_equal(rows.score, CHANCES.max(axis=1)[rows.position])
    assert names_of(rows.predicted) == NAMES[CHANCES.argmax(axis=1)][rows.position].tolist()
    assert names_of(rows.outcome) == CLASSES.y[rows.position].tolist()


def test_classes_keep_their_order_in_every_table():
    rare = CLASSES.query("y != 'S'")
    found = scored(rare, prediction="d", challenger="y", calibration=CLASSES, reference=CLASSES)
    assert found.cases.outcome.labels == found.calibration.outcome.labels == tuple(NAMES)
    assert found.reference.predicted.labels == found.ledger.classes
    assert found.cases.challenger.tolist() == found.cases.outcome.codes.tolist()
    assert type(scored(CLASSES, outcome=None).cases) is Classified


def test_none_is_a_class_only_where_it_is_predicted():
    frame = CLASSES.replace("N", "None")
    assert "None" in predicted(frame).ledger.classes
    found = predicted(frame.assign(d=CLASSES.d))
    assert found.ledger.left_out[0].rows == (frame.y == "None").sum()


def test_classes_that_do_not_fit(refused):
    with refused(DataError, "add up to", "--class-score"):
        scored(CLASSES, class_scores=SCORES[:3])
    with refused(DataError, "not a probability"):
        scored(CLASSES.eval("p_F = 100 * p_F"))
    with refused(DataError, "has no --class-score column", "--unknown", "--task multiclass"):
        scored(CLASSES.assign(y=["new", *CLASSES.y[1:]]))
    new = scored(CLASSES.assign(y=["new", *CLASSES.y[1:]]), task="multiclass").cases
    assert (new.outcome.labels[-1], new.class_scores[:, -1].max()) == ("new", 0)
    with refused(DataError, "row 1: 'Pending'", "--unknown"):
        predicted(CLASSES.assign(y=["Pending", *CLASSES.y[1:]]), task="multiclass")
    with refused(DataError, "none of the outcomes"):
        predicted(CLASSES.assign(d=CODES))
    with refused(DataError, "300 different values", "identifier", "200"):
        predicted(CLASSES.assign(y=[f"C{n}" for n in range(N)]))


@pytest.mark.parametrize("option", ["score", "class_scores"])
@pytest.mark.parametrize("classes", [np.sort(NAMES), np.array([2, 9, 10, 11])])
def test_a_matrix_is_in_the_sorted_order_of_the_classes(refused, option, classes):
    frame, names = with_arrays(None, {"outcome": classes[CODES], option: CHANCES})
    rows = load(frame, **{"score": None} | names).cases
    assert rows.outcome.labels == tuple(map(str, classes))
    np.testing.assert_array_equal(rows.class_scores, CHANCES[rows.position])
    frame, _ = with_arrays(None, {"outcome": classes[CODES], "score": CHANCES}, positive=classes[2])
    assert frame.score.tolist() == CHANCES[:, 2].tolist()
    with refused(SettingsError, "4 columns", "3 classes", "model.classes_"):
        with_arrays(None, {"outcome": classes[CODES.clip(1)], option: CHANCES})


def test_new_rows_for_each_task():
    def new(frame, ledger, **options):
        return load_unlabelled(frame.drop(columns="y"), load_settings(options), like=ledger)

    rows = new(AMOUNTS, predicted(AMOUNTS).ledger, prediction="d")
    assert rows.score.tolist() == AMOUNTS.d.tolist()
    gaps = CLASSES.assign(p_F=CLASSES.p_F.mask(CLASSES.index == 0))
    rows = new(gaps, scored(CLASSES).ledger, class_scores=SCORES)
    assert rows.predicted.codes.tolist() == [-1, *CHANCES.argmax(axis=1)[1:]]


def test_published_files_need_no_task():
    options = {"outcome": "obs", "prediction": "pred", "class_scores": ["VF", "F", "M", "L"]}
    jobs = scored(published("hpc_cv.csv"), **options).cases
    assert (round(jobs.correct.mean(), 3), round(jobs.score.mean(), 3)) == (0.709, 0.773)
    options = {"outcome": "api00", "prediction": "api99", "weight": "pw"}
    schools = predicted(published("apistrat.csv"), **options).cases
    assert round(np.average(schools.actual, weights=schools.mass), 2) == 662.29


def test_remarks_among_the_classes_are_one_class_and_never_written():
    frame = pd.DataFrame({"y": NAMES[CODES].astype(object), "said": NAMES[CODES]})
    frame.loc[:9, "y"] = [f"Ana owes money {number}" for number in range(10)]
    frame.loc[10, "y"] = None
    result = report_gen.audit(frame, outcome="y", prediction="said", reference=frame[5:])
    assert sorted(result.audit.data.classes) == sorted([*NAMES, "(rare values)"])
    assert result.table().accuracy.dropna().iloc[0] == pytest.approx((N - 11) / (N - 1))
    assert not any(b"owes" in report.render(result.audit, format) for format in ("json", "html"))


def test_a_reference_in_other_units_or_with_its_classes_mixed_up(refused):
    amounts = pd.DataFrame({"y": PRICE, "p": PRICE * 1.1})
    with refused(DataError, "--reference", "different units"):
        load(amounts, reference=amounts.eval("y = y / 1000"))
    classes = pd.DataFrame({"y": NAMES[CODES], "said": NAMES[CODES]})
    with refused(DataError, "--reference", "mixed up"):
        load(classes, score=None, prediction="said", reference=classes.assign(y=NAMES[CODES - 1]))


def test_probabilities_given_as_the_prediction_are_sent_to_score(refused):
    for rows in (100, 2000):
        with refused(DataError, "--score"):
            load(cases(rows), score=None, prediction="p")


def test_a_second_estimate_that_is_the_amount_is_not_recommended():
    frame = pd.DataFrame({"y": PRICE, "p": PRICE * np.resize([0.8, 1.2], N), "new": PRICE})
    result = report_gen.audit(frame, outcome="y", prediction="p", challenger="new")
    assert result.audit.challenger.too_good
    assert "challenger" not in [remedy.key for remedy in result.remedies]
