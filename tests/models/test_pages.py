import re

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from report_gen.api import Result
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.commands.demo import demo_sources
from report_gen.settings import load_settings
from tests.models.data import audit, fitted, raw
from tests.support import text_of

TRAIN, TEST = raw(900, 1), raw(450, 2)


def test_the_demo_shows_every_section_and_repeats(tmp_path):
    sources, options = demo_sources(tmp_path)
    written = sources.data.read_bytes()
    assert demo_sources(tmp_path)[0].data.read_bytes() == written
    result = Result(run_audit(sources, load_settings(options)))
    assert {figure.analysis for figure in result.audit.estimates} >= {
        *("performance", "ranking", "calibration", "thresholds", "abstention"),
        *("stability", "ablation", "specialists", "challenger", "history"),
    }
    ledger = result.audit.data
    assert ledger.rows_repeated and ledger.merges and ledger.left_out
    assert ("recall-gap", {"segment": "Bodega"}) in [(f.code, f.group) for f in result.flagged]
    page_one, text = text_of(result, page_one=True), text_of(result)
    assert "This is a trial model." in page_one
    assert "the gap fades once these leads are mixed with the training rows" in text
    assert "Retraining." not in page_one
    assert "Knowing segment" in text
    assert "Left out: lead (an identifier), customer (an identifier) and date (a date)." in text


def test_gaps_that_hold_and_an_own_model_are_told():
    assert "The flagged gaps remain" in text_of(audit(raw(2000), splits=2))
    text = text_of(audit(raw(2000, shift=0, flipped=True), splits=1))
    assert "A separate model ranks better for" in text


def test_a_leak_and_a_single_split_are_told():
    result = audit(TEST.assign(refund=TEST.y * 9 + TEST.x))
    assert "“refund”" in text_of(result, page_one=True)
    assert "“refund” alone puts 100 pairs in 100 in order" in text_of(result)
    assert "the figures come from one split" in text_of(result)


def test_a_fault_that_the_training_rows_lack_is_called_unusual():
    train, test = raw(6000, 1, shift=0), raw(600, 2, shift=0)
    test.loc[test.region == "East", "x"] *= -1
    text = text_of(audit(test, fitted(train), train=train, splits=3))
    assert "East (region): unusually bad in this report." in text
    assert "may differ from those of training" in text


def test_a_healthy_model_is_told_its_spread():
    text = text_of(audit(raw(1200, shift=0), splits=2, groups=[]))
    assert re.search(r"Retrained, it puts \d+ to \d+ pairs", text)


@pytest.mark.parametrize("last", [LinearSVC(), VotingClassifier([("a", LogisticRegression())])])
def test_models_without_probabilities(last):
    text = text_of(audit(TEST, fitted(TRAIN, last), train=TRAIN, splits=1))
    assert "retrained and measured, 1 time." in text
    assert ("Would a model per group" in text) == isinstance(last, LinearSVC)


def test_groups_too_small_for_anything_are_named():
    rows = raw(120).assign(shop=np.arange(120) % 8).astype({"shop": str})
    text = text_of(audit(rows, groups=["shop"], splits=2))
    assert "No group could be given a model of its own" in text
    assert "Too small for a model of their own:" in text
