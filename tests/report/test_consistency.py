"""Over many random audits, no sentence contradicts its numbers or another sentence."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import report_gen
from report_gen.pipeline.restyle import restyled
from report_gen.report.blocks import Text, printed
from report_gen.report.document import compose
from report_gen.report.front.budget import length
from report_gen.report.front.stories import all_stories
from report_gen.report.writers.plain import to_letter
from report_gen.results.findings import check_key
from report_gen.results.questions.remedies import best_remedy
from tests.support import text_of

SEEDS = range(48)
NUMBER = r"[−+]?\d[\d,]*(?:\.\d+)?"
GAP = rf"({NUMBER}) in [\d,]+ \(likely [^)]*\), against (?:at \w+ )?({NUMBER})"
LEVEL = rf"(?:expected|predicted) ({NUMBER}) in [\d,]+[,;] (?:and )?there were ({NUMBER})"
RANGE = rf"\(likely ({NUMBER}) to ({NUMBER})[);]"
CLAIMS = {
    rf"less often\. {GAP}": lambda own, rest: own <= rest,
    rf"more (?:often|common)\. {GAP}": lambda own, rest: own >= rest,
    rf"twice as (?:often|common)\. {GAP}": lambda own, rest: 1.6 * rest <= own <= 2.6 * rest,
    rf"rarer than the scores say\. \w+ {LEVEL}": lambda said, seen: seen <= said,
    rf"more common than the scores say\. \w+ {LEVEL}": lambda said, seen: seen >= said,
    rf"(?<![\d.,])(?<!in )({NUMBER})(?:(?: times)? in [\d,]+| more)? {RANGE}": (
        lambda value, low, high: low - 0.5 <= value <= high + 0.5
    ),
}
"""A pattern, and what must hold of the numbers in it."""
NEVER = re.compile(
    r"[{}]|\b(nan|None(?! of)|inf|unbiased|positives are|not available)\b"
    r"|(?<!that the model )\bis fair\b|\.\.(?!\.)| [.,] "
    r"|(?<![\d.,])(?<!to )(?<!of )\b1 (cases|rows|leads|buyers|groups|months|more buyers)\b"
)
OPPOSITES = [
    ("No fault found", "What is wrong"),
    ("nothing needs changing", "Model team:"),
    ("nothing needs changing", "leave them to a person"),
    ("First report", "down from"),
    ("First report", "Worse than"),
    ("no group is shown to do worse", "Who bears the mistakes"),
    ("A correction is ready", "is not shown to find"),
    ("do not base decisions on it", "correct the scores"),
    ("rule is met", "do not sign"),
    ("Without outcomes", "The model works"),
]


def random_audit(seed):
    """Groups of unequal risk, related columns, and now and then a fault, months or rules."""
    rng = np.random.default_rng(seed)
    n, has_months = int(rng.choice([70, 400, 2500, 6000])), seed % 4 == 0
    plan = rng.integers(0, 4, n)
    sex = np.where(rng.random(n) < 0.5, plan % 2, rng.integers(0, 2, n))
    month = rng.integers(1, 7, n)
    logit = rng.choice([-3, -1, 0.5]) + rng.choice([0, 1]) * np.array([-0.9, -0.2, 0.3, 0.8])[plan]
    logit = logit + rng.normal(0, rng.choice([0.3, 1.1, 1.1, 1.8]), n)
    hit = [plan == 2, sex == 1, plan >= 0, month == 6, plan < 0, plan < 0][rng.integers(6)]
    score = expit(np.where(hit, rng.choice([1, 1, 2]) * logit + rng.choice([-1, 1]), logit))
    frame = pd.DataFrame(
        {
            "plan": np.array(["Basic", "Cable", "Fibre", "Mobile"])[plan],
            "sex": np.array(["Men", "Women"])[sex],
            "day": [
                f"2026-{m:02}-{d:02}" for m, d in zip(month, rng.integers(1, 29, n), strict=True)
            ],
            "score": score,
            "second": expit(logit + rng.normal(0, rng.choice([0.1, 2]), n)),
            "weight": rng.integers(1, 5, n),
            "bought": np.r_[0, 1, rng.random(n - 2) < expit(logit[2:])].astype(int),
        }
    )
    options = {"groups": ["plan", "sex"][: rng.integers(3)], "outcome": "bought", "score": "score"}
    options["threshold"] = round(float(np.quantile(score, rng.choice([0.5, 0.7, 0.9]))), 3)
    extras = [
        {"challenger": "second"},
        {"weight": "weight"},
        {"value_per_positive": 100, "cost_per_yes": 30},
        {"yes_is": str(rng.choice(["good", "bad"]))},
        {"nouns": {"cases": "leads", "positives": "buyers", "action": "called"}},
        {"require": [{"metric": "selection_rate", "at_least": 0.2}]},
    ]
    for extra in extras:
        options |= extra if rng.random() < 0.3 else {}
    if has_months and n > 400:
        options |= {"date": "day", "period": "2026-06", "name": "Model"}
    return report_gen.audit(frame, **options).audit


def random_audit_of_amounts_or_classes(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([60, 600, 3000]))
    plan = rng.choice(["Basic", "Cable", "Fibre"], n)
    frame, off = pd.DataFrame({"plan": plan}), (plan == "Fibre") * rng.choice([-1, 0, 1])
    if seed % 2:
        estimate = rng.lognormal(4, 0.6, n)
        frame = frame.assign(p=estimate * 1.2**off, y=estimate * rng.gamma(20, 1 / 20, n))
        return report_gen.audit(frame, outcome="y", prediction="p", groups=["plan"]).audit
    logits = rng.normal(0, 1.5, (n, 3))
    frame["y"] = np.array(list("ABC"))[(logits + rng.gumbel(size=(n, 3))).argmax(1)]
    frame[list("ABC")] = softmax(logits + np.outer(off, [1, 0, 0]), axis=1)
    return report_gen.audit(frame, outcome="y", class_scores=list("ABC"), groups=["plan"]).audit


@pytest.fixture(scope="module")
def documents():
    audits = [*map(random_audit, SEEDS), *map(random_audit_of_amounts_or_classes, range(12))]
    return list(map(compose, audits))


def paragraphs(document):
    blocks = [block for section in document.sections for block in section.blocks]
    texts = [printed(block).strip() for block in blocks if isinstance(block, Text)]
    told = [f"{story.lead} {story.text}" for story in all_stories(document.view, document.parts)]
    return [*to_letter(document, False)[1].splitlines(), *told, *texts]


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def test_the_audits_are_unlike(documents):
    assert {d.view.audit.verdict for d in documents} == {"fault", "unsure", "uneven", "sound"}
    assert len({d.front.verdicts[0].headline for d in documents}) > len(SEEDS) / 3


def test_no_sentence_contradicts_its_numbers(documents):
    seen = Counter()
    for text in (text for document in documents for text in paragraphs(document)):
        for pattern, holds in CLAIMS.items():
            for found in re.finditer(pattern, text):
                seen[pattern] += 1
                assert holds(*map(number, found.groups())), text
    assert seen.keys() == CLAIMS.keys()


def test_no_sentence_contradicts_another(documents):
    for document in documents:
        page = to_letter(document, False)[1]
        assert not [pair for pair in OPPOSITES if all(words in page for words in pair)], page
        levels = set(
            re.findall(r"scores are too (high|low) for ([^.]+)", " ".join(paragraphs(document)))
        )
        assert len(levels) == len({who for _, who in levels}), page


def test_page_one_agrees_with_the_audit(documents):
    for document in documents:
        audit, front = document.view.audit, document.front
        headline = front.verdicts[0]
        assert (
            (headline.tone == "calm")
            == (front.label == "No fault found")
            == (audit.verdict == "sound")
        )
        at_fault = front.label in (
            "Fault found",
            "Fault found: it has got worse",
            "Not fit for use",
        )
        assert at_fault == (audit.verdict == "fault"), front.label
        steps = [text.lead for text in front.decision.blocks]
        assert audit.verdict == "sound" or any(step.startswith("You") for step in steps), steps
        assert front.direction != "worse" or audit.verdict in ("fault", "unsure")
        if "A correction is ready" in headline.headline:
            assert best_remedy(audit.remedies).key == "recalibrate"
        if audit.scoring.task != "regression":
            share = document.view.estimate("recall") or document.view.estimate("accuracy")
            assert number(front.figures[0].value) == pytest.approx(100 * share.value, abs=0.5)
        told = [
            check_key(f) for s in all_stories(document.view, document.parts) for f in s.findings
        ]
        trends = (part.trend for part in document.parts if part.trend)
        told += [check_key(finding) for trend in trends for finding in trend.findings]
        assert Counter(told) == Counter(map(check_key, document.view.flagged))


@pytest.mark.parametrize(("language", "link"), [("en", "Details"), ("es", "Detalles")])
def test_every_page_is_well_formed_and_page_one_is_short(documents, language, link):
    for document in documents[language == "es" :: 3]:
        result = report_gen.Result(restyled(document.view.audit, {"language": language})[0])
        text = text_of(result)
        first = text[: len(text_of(result, page_one=True))]
        words, numbers = length(first.replace(link, "Page 2"), document.view.names_with_digits)
        assert words <= 250 and numbers <= 45, first
        found = NEVER.search(text)
        assert not found, text[max(found.start() - 80, 0) : found.end() + 80]
