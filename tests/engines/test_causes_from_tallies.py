"""An engine's tallies give the causes that the rows give, even where it rounds the scores."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from benchmarks.simulate_causes import THIRD, World, at_fault, shift


@pytest.mark.parametrize("ranking", [False, True])
def test_a_fault_is_the_same_from_tallies(put, ranking):
    rows = pd.DataFrame(World(20_000, ranking=ranking).draw(np.random.default_rng(0), shift(0.8)))
    options = {"outcome": "outcome", "score": "score", "groups": ["a", "b", "c"]}
    options["threshold"] = 100 if ranking else 0.5
    tallied, whole = report_gen.audit(**put(rows), **options), report_gen.audit(rows, **options)
    assert tallied.audit.data.engine
    assert at_fault(tallied) == at_fault(whole) == [THIRD]
    (mine,), (theirs,) = tallied.audit.correction.terms, whole.audit.correction.terms
    assert mine.level == pytest.approx(theirs.level, abs=0.01)
