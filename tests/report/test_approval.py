import html
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import report_gen
from report_gen import report
from tests.analyses.test_challenger import two_models
from tests.analyses.test_search import OPTIONS, blind_to_the_new, customers
from tests.checks.test_rules import RECALL, on_selection, sales, selected
from tests.support import HEALTHY_OPTIONS, SALES, healthy, pdf_pages, text_of

AUC = {"metric": "auc", "at_least": 0.6}
WAIVER = {"reason": "A pilot", "by": "Head of Risk", "expires": "2999-06-30"}


def ticket(result):
    return report.render(result.audit, "md").decode()


@pytest.mark.parametrize(
    ("rules", "waivers", "lead"),
    [
        ([AUC], [], "The approval rule is met."),
        ([AUC, RECALL | {"at_least": 0.2}], [], "Every approval rule is met."),
        ([AUC, RECALL], [], "Bodega: 41 (likely 29 to 53). The rule asks for at least 60 in 100."),
        ([AUC, RECALL], [], "1 of 2 approval rules is not met."),
        ([AUC | {"at_least": 0.7}], [], "undecided, which is not a pass."),
        ([RECALL], [WAIVER | {"rule": "recall"}], "passes only by a waiver."),
        ([RECALL], [WAIVER | {"rule": "recall", "expires": "2001-01-01"}], "1 waiver has expired."),
    ],
)
def test_page_one_gives_the_rules_before_its_figures(rules, waivers, lead):
    page = text_of(sales(*rules, waive=waivers, groups=["segmento"]), page_one=True)
    assert page.index(lead) < page.index("in 100 cases with “compro” are marked")


@pytest.mark.parametrize(
    ("yes_is", "language", "expected"),
    [
        (
            "good",
            "en",
            "Among the North group, 30 in 100 are selected, against 60 among the South group. "
            "That is an impact ratio of 0.50",
        ),
        (
            "bad",
            "en",
            "Among the South group, 40 in 100 are not marked, against 70 among the North group. "
            "That is an impact ratio of 0.57",
        ),
        ("bad", "es", "40 de cada 100 no son marcados, frente a 70 entre"),
    ],
)
def test_an_impact_ratio_comes_with_the_two_shares_that_make_it(yes_is, language, expected):
    said = [*[1] * 300, *[0] * 700, *[1] * 600, *[0] * 400]
    frame = pd.DataFrame({"region": np.repeat(["North", "South"], 1000), "said": said})
    rule = {"metric": "impact_ratio", "at_least": 0.8, "each": "region"}
    options = {"prediction": "said", "groups": ["region"], "require": [rule]}
    result = report_gen.audit(frame, yes_is=yes_is, language=language, **options)
    assert expected in text_of(result, page_one=True)


def test_the_approval_page_holds_all_that_is_signed_for():
    about = {"model_version": "3.1", "purpose": "Choose whom to call", "owner": "Sales analytics"}
    waiver = WAIVER | {"rule": "recall", "group": {"segmento": "Bodega"}}
    result = sales(AUC, RECALL, waive=[waiver], groups=["segmento"], short=True, **about)
    page = pdf_pages(report.render(result.audit, "pdf"))[1]
    for expected in (
        *about.values(),
        result.audit.data.fingerprint,
        "found: at least 60 in 100, for each segmento",
        "Not met, waived",
        "A pilot Head of Risk In force through 30 June 2999",
        "Signature",
    ):
        assert expected in page


def test_an_undecided_rule_says_what_would_settle_it():
    assert "cases would settle it (now 750)" in text_of(sales(AUC | {"at_least": 0.7}))


def test_the_approval_page_shows_every_group_of_a_rule():
    frame = healthy(4000).assign(region=lambda f: "Shop " + (f.index % 60).astype(str))
    result = report_gen.audit(frame, require=[RECALL | {"each": "region"}], **HEALTHY_OPTIONS)
    pages = " ".join(pdf_pages(report.render(result.audit, "pdf"))[1:]).partition("Signature")[0]
    assert all(f"Shop {number} " in pages for number in range(60))


def test_a_range_is_shown_with_enough_digits_to_see_the_limit():
    assert "80.4 (76.4 to 83.8)" in ticket(sales({"metric": "recall", "at_least": 0.76}))


def test_every_kind_of_rule_can_be_told():
    metrics = ("cases", "mean_score", "gini", "brier", "calibration_gap", "auc_difference")
    frame = pd.read_csv(SALES).assign(new=lambda f: f.prob.round(1))
    frame.loc[:2, "segmento"] = "Kiosco"
    rules = [{"metric": metric, "at_least": 0.2, "each": "segmento"} for metric in metrics]
    result = sales(*rules, data=frame, challenger="new", groups=["segmento"])
    assert "Kiosco · – (too few) · needs more cases (now 3)" in ticket(result)
    assert "Brier score: at least 0.20, for each segmento" in text_of(result)
    unbounded = on_selection(selected(a=(0, 99), b=(60, 99)), at_most=1.25, relative_to="best")
    assert re.search(
        r"g = .: [\d.]+ or more\. The rule asks for at most 1.25 times", text_of(unbounded)
    )


def test_a_waived_finding_stays_in_the_report_without_rules():
    waive = [WAIVER | {"finding": "weak-spot"}]
    text = text_of(report_gen.audit(customers(blind_to_the_new), waive=waive, **OPTIONS))
    assert "tenure under 6 and contract month-to-month" in text.lower()
    assert "Accepted until 30 June 2999." in text
    assert "Hidden weak spot A pilot Head of Risk In force through 30 June 2999" in text


def test_a_search_that_finds_nothing_says_what_could_hide():
    text = text_of(report_gen.audit(customers(lambda _, signal: signal), **OPTIONS))
    assert "No hidden weak spot was confirmed" in text
    assert "could go unseen" in text


@pytest.mark.parametrize(
    ("n", "old", "new", "sentence"),
    [
        (
            8000,
            1.5,
            lambda f: np.where(f.region == "East", 3, 0),
            "better overall, but ranks worse for East.",
        ),
        (2000, 0, 2, "The second model ranks worse overall."),
        (2000, 0, 0, "It is not shown to be much better or worse."),
        (12, 1, 1, "too few cases to compare the second model."),
    ],
)
def test_page_one_says_plainly_how_the_challenger_did(n, old, new, sentence):
    result = report_gen.audit(two_models(n, 0, old, new), challenger="new", **HEALTHY_OPTIONS)
    assert sentence in text_of(result, page_one=True)


@pytest.mark.parametrize(
    "text",
    [
        "@all and [~admin] see #12, !34 and RISK-56",
        "[a](https://example.com) www.example.com",
        "<img src=x> &amp; ![i](i.png) !i.png!",
        "**b** _i_ a_b `c` ~~s~~ $x$ a|b \\ {code}",
        "a\n/close\n# b :smile: -c- +d+",
    ],
)
def test_users_text_stays_text_in_the_ticket(text):
    frame = healthy(200).replace({"region": {"North": text}})
    rule = {"metric": "recall", "at_least": 0.99, "each": "region", "name": text}
    waiver = WAIVER | {"rule": text, "reason": text, "by": text}
    about = dict.fromkeys(("name", "owner", "purpose", "model_version"), text)
    written = ticket(
        report_gen.audit(frame, require=[rule], waive=[waiver], **about, **HEALTHY_OPTIONS)
    )
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(written)
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "ul", "li", "strong", "p"}
    shown = html.unescape(page).replace("\u200b", "")
    assert shown.count(" ".join(text.split())) >= 8
    assert not re.search(r"[@#!~]\w|://|www\.\w|RISK-5|:smile|^/|(?<!\\)[\[{|]", written, re.M)


def test_a_group_that_misses_a_rule_is_not_told_to_keep_its_cut_off():
    first = text_of(sales(RECALL), page_one=True)
    assert "choose one cut-off, or one per segmento" in first
    assert "keep one cut-off" not in first
