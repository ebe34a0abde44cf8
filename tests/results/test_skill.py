"""A model is called unfit only where its confidence interval shows that."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen.results.verdict import grounds


@pytest.mark.parametrize(("cases", "ground"), [(600, "too-few"), (20_000, "weak")])
def test_a_weak_figure_is_a_fault_only_with_the_cases_to_show_it(cases, ground):
    outcome = np.arange(cases) % 2
    score = np.linspace(0, 1, cases) + 0.08 * outcome  # an AUC of 0.577
    frame = pd.DataFrame({"y": outcome, "p": 0.37 + score / 4})
    audit = report_gen.audit(frame, outcome="y", score="p").audit
    assert grounds(audit)[0] == ground
