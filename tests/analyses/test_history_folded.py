"""No group is flagged on the strength of other groups' cases that are counted with it."""

import pandas as pd
import pytest

import report_gen
from tests.analyses.months import Runs, month
from tests.support import HEALTHY_OPTIONS


def with_isles(own, others, score):
    """`own` negatives in Isles, and `others` in a region too small to be shown."""

    def change(frame):
        regions = ["Isles"] * own + ["Rock"] * others
        added = frame.head(own + others).assign(region=regions, outcome=0, score=score)
        return pd.concat([frame, added])

    return change


def flagged_in_isles(result):
    return [f for f in result.flagged if f.group == {"region": "Isles"}]


@pytest.mark.parametrize(("own", "others", "is_flagged"), [(7, 4, 0), (11, 0, 1), (60, 4, 1)])
def test_a_group_is_tested_only_where_its_cases_are_nearly_all_its_own(own, others, is_flagged):
    result = report_gen.audit(month(1, with_isles(own, others, 0.95)), **HEALTHY_OPTIONS)
    assert [fold.into for fold in result.audit.folds] == ["Isles"] * bool(others)
    assert bool(flagged_in_isles(result)) == is_flagged


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("before", "now", "is_compared"),
    [((20, 0), (20, 4), False), ((20, 4), (20, 0), False), ((60, 4), (60, 4), True)],
)
def test_the_same_holds_on_each_side_of_a_change(tmp_path, stored, before, now, is_compared):
    runs = Runs(tmp_path)
    months = month(1, with_isles(*before, 0.05)), month(2, with_isles(*now, 0.95))
    result = runs.each(*months) if stored else runs.audit(*months)
    codes = {finding.code for finding in flagged_in_isles(result)}
    assert codes & {"performance-drop", "score-drift"} == (
        {"performance-drop", "score-drift"} if is_compared else set()
    )
