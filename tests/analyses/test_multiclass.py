"""The figures, faults and sets of a model of several classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import report_gen
from benchmarks import simulate_multiclass as simulation
from benchmarks.simulate_multiclass import AT_FAULT, PLANTED, audited, faults_of, world
from report_gen.errors import SettingsError
from report_gen.results import FigureIndex
from tests.support import published

HPC = {"outcome": "obs", "prediction": "pred", "groups": ["Resample"]}
HPC_SCORES = {"class_scores": ["VF", "F", "M", "L"]}


def frame(*arguments, **keywords):
    table, options = world(*arguments, **keywords)
    return table.to_pandas(), options


def figures_of(table, **options):
    return FigureIndex(report_gen.audit(table, **options).audit.estimates)


def test_the_published_figures_of_hpc_cv():
    audit = report_gen.audit(published("hpc_cv.csv"), **HPC, **HPC_SCORES).audit
    figures = FigureIndex(audit.estimates)
    known = {"accuracy": 0.709, "macro_precision": 0.631, "macro_recall": 0.5603}
    for metric, value in (known | {"mean_confidence": 0.7730}).items():
        assert figures.estimate(metric).value == pytest.approx(value, abs=5e-4)
    recalls = [figures.estimate("recall", at={"class": c}).value for c in ("VF", "F", "M", "L")]
    assert recalls == pytest.approx([0.9158, 0.6002, 0.1917, 0.5337], abs=5e-5)
    assert faults_of(audit) == [({}, "too_sure", None)]
    assert not [f for f in audit.findings if f.status == "flagged" and f.group]


@pytest.mark.parametrize("extra", [{}, {"weight": "n"}, {"count": "n"}])
def test_figures_are_scikit_learns(extra):
    table, options = frame(1500, 5, 0, fault=simulation.class_too_likely)
    table["n"] = np.random.default_rng(0).integers(1, 4, len(table))
    scores = table[options["class_scores"]].round(2)  # with ties and zeros
    table[options["class_scores"]] = scores = scores.div(scores.sum(axis=1), axis=0)
    figures, labels = figures_of(table, **options, **extra), sorted(set(table.outcome))
    for group in ({}, {"a": "a1"}):
        own = table.a.isin(group.values()) | (not group)
        actual, chances = table.outcome[own], scores[own].to_numpy()
        said, weights = np.take(labels, chances.argmax(axis=1)), table.n[own] if extra else None
        both, macro = {"sample_weight": weights}, {"average": "macro", "zero_division": 0}
        expected = {
            "accuracy": metrics.accuracy_score(actual, said, **both),
            "macro_recall": metrics.balanced_accuracy_score(actual, said, **both),
            "macro_precision": metrics.precision_score(actual, said, **macro, **both),
            "log_loss": metrics.log_loss(actual, chances, labels=labels, **both),
        }
        assert {m: figures.estimate(m, group).value for m in expected} == pytest.approx(expected)
    for label in labels:
        weights, column = table.n if extra else None, scores[f"p_{label}"]
        auc = metrics.roc_auc_score(table.outcome == label, column, sample_weight=weights)
        gap = np.average(column - (table.outcome == label), weights=weights)
        found = (figures.estimate(m, at={"class": label}).value for m in ("auc", "calibration_gap"))
        assert tuple(found) == pytest.approx((auc, gap))


def by_mix(recall_of_hard):
    """The South has far more of the hard class."""
    cells = {"North": (900, 50, 50), "South": (200, 100, 700)}
    rows = []
    for region, sizes in cells.items():
        hard = recall_of_hard if region == "South" else 0.5
        for label, size, recall in zip(
            ("easy", "fair", "hard"), sizes, (0.9, 0.8, hard), strict=True
        ):
            other = "fair" if label == "easy" else "easy"
            rows += [(region, label, label, round(4 * size * recall))]
            rows += [(region, label, other, round(4 * size * (1 - recall)))]
    table = pd.DataFrame(rows, columns=["region", "actual", "said", "n"])
    return report_gen.audit(
        table, outcome="actual", prediction="said", groups=["region"], count="n"
    )


def test_a_harder_mix_of_classes_is_no_gap():
    figures = FigureIndex((result := by_mix(0.5)).audit.estimates)
    south = {"region": "South"}
    assert figures.estimate("accuracy", south).value == pytest.approx(0.61)
    assert figures.estimate("expected_accuracy", south).value == pytest.approx(0.61)
    assert not result.causes


def test_a_gap_in_predicted_classes_alone_is_unexplained():
    (cause,) = by_mix(0.25).causes
    assert (cause.nature, cause.code) == ("unexplained", "accuracy-gap")
    assert cause.group == {"region": "South"}


@pytest.mark.parametrize("classes", [3, 20])
def test_a_perfect_model_has_no_fault_and_its_sets_keep_their_promise(classes):
    audits = [audited(2000, classes, seed) for seed in range(8)]
    assert not any(map(faults_of, audits))
    kept = [simulation.coverage_on_new_cases(audit, classes, 99) for audit in audits]
    assert np.mean(kept) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("classes", [3, 20])
@pytest.mark.parametrize("fault", PLANTED, ids=lambda fault: fault.__name__)
def test_a_planted_fault_is_named_exactly_and_its_correction_helps(fault, classes):
    audit = audited(6000, classes, 1, fault=fault)
    assert faults_of(audit) == sorted(PLANTED[fault], key=str)
    flagged = [f for f in audit.findings if f.status == "flagged"]
    assert sum(len(cause.explains) for cause in audit.causes) == len(flagged)
    assert (audit.remedies[0].key, audit.remedies[0].recommended) == ("recalibrate", True)


def test_the_correction_undoes_what_was_planted():
    terms = audited(30_000, 3, 0, fault=simulation.two_faults).correction.terms
    overall, group = sorted(terms, key=lambda term: len(term.group))
    assert overall.levels == pytest.approx({"k01": -1.2}, abs=0.15)
    assert group.slope == pytest.approx(-0.5, abs=0.05)


def test_a_group_that_is_merely_harder_is_a_limit():
    cause = audited(20_000, 3, 0).causes[-1]
    assert (cause.nature, cause.code, cause.group) == ("limit", "accuracy-gap", {"a": "a0"})


def test_outcomes_that_are_noise_in_one_group_are_one_fault():
    table, options = frame(12_000, 6, 0)
    inside = table.index[table.a == "a2"][::2]
    table.loc[inside, "outcome"] = table.outcome.sample(len(inside), random_state=0).to_numpy()
    audit = report_gen.audit(table, **options).audit
    assert faults_of(audit) == [(AT_FAULT, "too_sure", None)]
    assert ("accuracy-gap", AT_FAULT) in [(key.code, key.group) for key in audit.causes[0].explains]


def test_a_protected_groups_fault_gets_no_correction():
    table, options = world(6000, 3, 1, fault=simulation.class_too_likely_in_a_group)
    audit = report_gen.audit(table, **options, protected=["a"]).audit
    assert audit.causes[0].protected
    assert "recalibrate" not in [remedy.key for remedy in audit.remedies]


def test_copies_in_a_cluster_are_not_evidence():
    table, options = frame(600, 4, 3)
    copies = table.assign(source=table.index).loc[table.index.repeat(8)]
    assert not faults_of(report_gen.audit(copies, **options, cluster="source").audit)
    once, again = figures_of(table, **options), figures_of(copies, **options, cluster="source")
    for metric in ("accuracy", "macro_recall", "log_loss"):
        assert again.estimate(metric).low == pytest.approx(once.estimate(metric).low, abs=0.01)


def test_a_class_that_was_undersampled_is_no_fault_under_its_weight():
    table, options = frame(20_000, 3, 2)
    sample = table[(table.outcome != "k00") | (table.index % 8 == 0)]
    sample = sample.assign(w=np.where(sample.outcome == "k00", 8, 1))
    assert not faults_of(report_gen.audit(sample, **options, weight="w").audit)
    assert faults_of(report_gen.audit(sample, **options).audit)[0][2] == "k00"


def test_the_order_of_the_rows_changes_nothing():
    table, options = frame(3000, 4, 0, fault=simulation.class_too_likely_in_a_group)
    first, second = (report_gen.audit(t, **options).audit for t in (table, table[::-1]))
    assert (first.causes, first.remedies) == (second.causes, second.remedies)


def test_a_hidden_weak_spot_is_the_one_cause():
    table, options = frame(12_000, 4, 0)
    table["length"] = np.random.default_rng(1).random(len(table))
    inside = table.index[table.length > 0.8]
    table.loc[inside, "outcome"] = table.outcome.sample(len(inside), random_state=0).to_numpy()
    audit = report_gen.audit(table, **options, search=["length"]).audit
    assert [cause.code for cause in audit.causes if cause.nature == "fault"] == ["weak-spot"]


def test_a_tiny_group_shows_only_its_size_and_no_confusion_is_of_under_5():
    table, options = frame(800, 8, 0)
    table.loc[:2, "a"] = "tiny"
    figures = report_gen.audit(table, **options).audit.estimates
    shown = [f for f in figures if f.value is not None]
    assert {f.metric for f in shown if "tiny" in f.group.values()} == {"cases"}
    assert min(f.n for f in shown if f.group and "class" in f.at) >= 5
    assert min(round(f.value * f.n) for f in shown if f.metric == "confusion_rate") == 5


def test_a_class_that_collapses_is_a_drop():
    table, options = frame(12_000, 4, 0)
    table["day"] = np.repeat([f"2025-0{month}-15" for month in range(1, 5)], 3000)
    labels = np.array([name[2:] for name in options["class_scores"]])
    table["said"] = labels[table[options.pop("class_scores")].to_numpy().argmax(axis=1)]
    table.loc[(table.day > "2025-04") & (table.said == "k02"), "said"] = "k00"
    result = report_gen.audit(
        table, **options, prediction="said", name="n", date="day", period="2025-04"
    )
    assert result.verdict == "fault"
    drops = [
        f for f in result.audit.findings if (f.code, f.status) == ("performance-drop", "flagged")
    ]
    assert "macro_recall" in {finding.metric for finding in drops if not finding.group}


def test_a_rule_can_be_for_each_class():
    rule = {"metric": "recall", "at_least": 0.4, "each": "obs"}
    rules = [rule, {"metric": "macro_recall", "at_least": 0.5}]
    each, macro = report_gen.audit(
        published("hpc_cv.csv"), **HPC, require=rules
    ).audit.approval.rules
    assert [v.group for v in each.verdicts if v.status != "met"] == [{"obs": "M"}]
    assert macro.status == "met"
    with pytest.raises(SettingsError, match="each = 'obs'"):
        report_gen.audit(published("hpc_cv.csv"), **HPC, require=[rule | {"each": "Resample"}])


@pytest.mark.parametrize("classes", [3, 30])
def test_rounding_to_two_decimals_is_no_fault(classes):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(0.15 / np.arange(1, classes + 1) ** 2, 60_000)
    actual = (chances.cumsum(axis=1)[:, :-1] < rng.random((len(chances), 1))).sum(axis=1)
    table = pd.DataFrame((chances * 0.997 + 0.003 / classes).round(2)).add_prefix("c")
    options = {"outcome": "outcome", "class_scores": list(table)}
    actual = np.where(
        rng.random(len(actual)) < 0.003, rng.integers(classes, size=len(actual)), actual
    )
    table["outcome"] = table.columns[actual]
    assert not faults_of(report_gen.audit(table, **options).audit)
