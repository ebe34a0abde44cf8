"""How often is a model of several classes faulted wrongly, and a planted fault named exactly?

python benchmarks/simulate_multiclass.py [TRIALS]
"""

import sys
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.special import softmax

import report_gen

AT_FAULT = {"a": "a2"}


def world(cases, classes, seed, *, fault=None, clusters=None):
    """Three related columns. The groups of `a` differ in their mix of classes and in difficulty.

    The outcome is drawn from the true probabilities, which `fault` then distorts. Gives the table,
    and the options that audit it.
    """
    rng = np.random.default_rng(seed)
    a = rng.integers(4, size=cases)
    b = np.where(rng.random(cases) < 0.6, a, rng.integers(6, size=cases))
    c = np.where(rng.random(cases) < 0.6, a % 2, rng.integers(2, size=cases))
    common = -np.log(np.arange(1, classes + 1))
    mixes = np.random.default_rng(classes).normal(0, 0.5, (4, classes))
    signal = np.array([1.2, 2.0, 2.2, 2.6])[a, None] * (1 + classes / 40)
    logits = common + mixes[a] + signal * rng.normal(size=(cases, classes))
    luck = rng.gumbel(size=(cases, classes))
    columns = {"a": np.char.add("a", a.astype(str)), "b": np.char.add("b", b.astype(str))}
    columns["c"] = np.char.add("c", c.astype(str))
    if clusters:  # the cases of one cluster are all but copies
        first = np.arange(cases) // clusters * clusters
        columns = {name: values[first] for name, values in columns.items()} | {"source": first}
        a, luck = a[first], luck[first]
        logits = logits[first] + rng.normal(0, 0.3, (cases, classes))
    labels = np.array([f"k{code:02}" for code in range(classes)])
    columns["outcome"] = labels[(logits + luck).argmax(axis=1)]
    scores = softmax(fault(logits, a) if fault else logits, axis=1)
    columns |= {f"p_{label}": scores[:, code] for code, label in enumerate(labels)}
    options = {"outcome": "outcome", "class_scores": [f"p_{label}" for label in labels]}
    options |= {"groups": ["a", "b", "c"], **({"cluster": "source"} if clusters else {})}
    return pa.table(columns), options


def too_sure(logits, a):
    return 1.6 * logits


def too_sure_in_a_group(logits, a):
    return logits * np.where(a == 2, 2, 1)[:, None]


def class_too_likely(logits, a):
    return logits + 1.2 * (np.arange(logits.shape[1]) == 1)


def class_too_likely_in_a_group(logits, a):
    return logits + 1.5 * np.outer(a == 2, np.arange(logits.shape[1]) == 1)


def two_faults(logits, a):
    return class_too_likely(too_sure_in_a_group(logits, a), a)


PLANTED: dict[Callable, list] = {
    too_sure: [({}, "too_sure", None)],
    too_sure_in_a_group: [(AT_FAULT, "too_sure", None)],
    class_too_likely: [({}, "too_high", "k01")],
    class_too_likely_in_a_group: [(AT_FAULT, "too_high", "k01")],
    two_faults: [({}, "too_high", "k01"), (AT_FAULT, "too_sure", None)],
}


def faults_of(audit):
    """The group, the direction and the class of each fault."""
    found = [c for c in audit.causes if c.nature == "fault"]
    return sorted(((c.group, c.direction, c.explains[0].at.get("class")) for c in found), key=str)


def audited(*arguments, **keywords):
    table, options = world(*arguments, **keywords)
    return report_gen.audit(table, **options).audit


def coverage_on_new_cases(audit, classes, seed):
    bar = next(figure.value for figure in audit.estimates if figure.metric == "bar")
    table, options = world(5000, classes, seed)
    scores = np.column_stack([table[name] for name in options["class_scores"]])
    actual = [int(label[1:]) for label in table["outcome"].to_pylist()]
    return np.mean(scores[np.arange(len(scores)), actual] >= bar)


def main(trials):
    for classes in (3, 20):
        for cases, clusters in ((750, None), (3000, None), (30_000, None), (3000, 5)):
            seeds = range(trials // 4 if cases > 3000 else trials)
            audits = [audited(cases, classes, seed, clusters=clusters) for seed in seeds]
            kept = [coverage_on_new_cases(a, classes, 10**6 + n) for n, a in enumerate(audits)]
            print(
                f"{classes} classes, {cases} cases, clusters of {clusters or 1}: a fault in "
                f"{sum(map(bool, map(faults_of, audits)))} of {len(audits)} perfect models; "
                f"sets cover {np.mean(kept):.1%} of new cases"
            )
        for fault, expected in PLANTED.items():
            for cases in (3000, 10_000):
                found = [
                    faults_of(audited(cases, classes, seed, fault=fault))
                    for seed in range(trials // 4)
                ]
                exact = found.count(sorted(expected, key=str))
                print(f"  {fault.__name__}, {cases} cases: exactly so in {exact} of {len(found)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
