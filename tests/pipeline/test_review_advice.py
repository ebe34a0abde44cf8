"""A person is never asked to decide most of the cases."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import report_gen
from tests.support import healthy, text_of


def three_classes(n=6000):
    rng = np.random.default_rng(0)
    chances = softmax(1.5 * rng.normal(size=(n, 3)), axis=1)
    drawn = (rng.random((n, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    return pd.DataFrame(chances, columns=list("abc")).assign(outcome=np.array(list("abc"))[drawn])


MODELS = {
    "yes/no": (lambda: healthy(6000), {"score": "score"}),
    "classes": (three_classes, {"class_scores": list("abc")}),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("coverage", "is_advised"), [(0.82, True), (0.98, False)])
def test_review_is_advised_and_applied_only_for_a_minority(kind, coverage, is_advised):
    make, options = MODELS[kind]
    table = make()
    result = report_gen.audit(table, outcome="outcome", coverage=coverage, **options)

    def left_empty(**asked):
        return (result.decide(table, **asked).recommendation.fillna("") == "").mean()

    held = left_empty(hold_close_calls=True)
    assert held > 0 and (held <= 0.5) == is_advised
    assert left_empty() == (held if is_advised else 0)
    assert ("review" in [remedy.key for remedy in result.remedies]) == is_advised
    assert ("too many to leave to a person" in text_of(result)) != is_advised
