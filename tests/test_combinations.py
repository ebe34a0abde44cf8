"""Options in combination: nothing crashes, warns, or depends on the order of the rows.

For a longer run: python -m tests.test_combinations TASK FIRST_SEED COUNT
"""

import contextlib
import json
import math
import sys
import traceback
import warnings

import pytest

import report_gen
from report_gen import report
from report_gen.errors import DataError, SettingsError
from tests.random_audits import TASKS, draw

REFUSED = (DataError, SettingsError)


def differences(one, other, path=""):
    """Where two JSON values differ by more than rounding."""
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return [d for key in one for d in differences(one[key], other[key], f"{path}.{key}")]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [d for pair in zip(one, other, strict=True) for d in differences(*pair, path)]
    if isinstance(one, float) and isinstance(other, float):
        same = math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-7)
    else:
        same = one == other
    return [] if same or "fingerprint" in path else [f"{path}: {one!r:.200} or {other!r:.200}"]


def exercise(seed, task):
    """Returns the verdict, or the message of a refusal."""
    table, options, sides = draw(seed, task)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        warnings.simplefilter("ignore", UserWarning)  # what decide and errors tell their user
        try:
            result = report_gen.audit(table, **options, **sides)
        except REFUSED as error:
            return str(error)
        shuffled = {key: side.sample(frac=1, random_state=1) for key, side in sides.items()}
        again = report_gen.audit(table.sample(frac=1, random_state=1), **options, **shuffled)
        for format in ("html", "xlsx"):
            report.render(result.audit, format)
        explained = [(key.code, key.group) for cause in result.causes for key in cause.explains]
        assert len(explained) == len(result.flagged)
        assert all((finding.code, finding.group) in explained for finding in result.flagged)
        assert result.verdict != "sound" or not (result.flagged or result.exit_code)
        with contextlib.suppress(*REFUSED):
            assert len(result.errors()) <= len(table)
        for remedy in (None, "best", *(remedy.key for remedy in result.remedies)):
            with contextlib.suppress(*REFUSED):
                assert len(result.decide(table, remedy=remedy)) == len(table)
        written = [json.loads(report.render(each.audit, "json")) for each in (result, again)]
        assert not (found := differences(*written)), found[:3]
    return result.verdict


@pytest.fixture(autouse=True)
def new_year(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1798761600")


@pytest.mark.parametrize("task", TASKS)
def test_options_in_combination(task):
    answers = [exercise(seed, task) for seed in range(6)]
    assert sum(answer in ("fault", "uneven", "unsure", "sound") for answer in answers) >= 3


@pytest.mark.parametrize(("seed", "task"), [(37, "regression"), (22, "multiclass")])
def test_tied_scores_are_dealt_alike_in_any_order(seed, task):
    assert exercise(seed, task) == "fault"


if __name__ == "__main__":
    first, count = map(int, sys.argv[2:])
    for seed in range(first, first + count):
        try:
            print(seed, exercise(seed, sys.argv[1]), flush=True)
        except Exception:
            print(seed, "FAILED", traceback.format_exc(-3), flush=True)
