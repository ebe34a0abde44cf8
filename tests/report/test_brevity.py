"""The report says each thing once, and what it says on page one it backs with figures."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import report_gen
from report_gen.pipeline.commands.demo import demo_sources
from report_gen.pipeline.restyle import restyled
from report_gen.report.blocks import Table, Text, printed
from report_gen.report.charts.canvas import Chart
from report_gen.report.document import compose
from tests.analyses.test_challenger import challenged, two_models
from tests.support import HEALTHY_OPTIONS, healthy


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    sources, options = demo_sources(tmp_path_factory.mktemp("demo"))
    return compose(report_gen.audit(sources.data, **options, splits=4).audit)


def section(document, key):
    return next(section for section in document.sections if section.key == key)


def words_of(section):
    texts = (printed(block) for block in section.blocks if isinstance(block, Text))
    return " ".join([section.heading, *texts])


def with_faults(logit_of, n=30_000):
    """`logit_of` makes the model's logit from the true one and the frame."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "region": rng.choice(["North", "South", "East", "West"], n),
            "channel": rng.choice(["Web", "Shop", "Phone"], n),
            "plan": rng.choice(["Basic", "Fibre", "Mobile"], n),
        }
    )
    logit = rng.normal(-0.3, 1.3, n)
    frame["outcome"] = (rng.random(n) < expit(logit)) * 1
    frame["score"] = expit(logit_of(logit, frame))
    groups = ["region", "channel", "plan"]
    return report_gen.audit(frame, outcome="outcome", score="score", groups=groups).audit


def test_cut_offs_per_group_have_one_price(demo):
    assert len(re.findall("PEN", words_of(section(demo, "cutoffs")))) == 1


def test_no_group_is_called_unusual_twice(demo):
    texts = [block for block in section(demo, "refits").blocks if isinstance(block, Text)]
    told = [text.lead.split()[0] for text in texts if "unusual" in text.lead]
    rest = " ".join(text.text for text in texts if text.text.startswith("Also unusual"))
    assert told and rest
    assert not [name for name in told if name in rest.removeprefix("Also")]


def test_a_column_that_misleads_the_model_is_explained(demo):
    text = words_of(section(demo, "ablation"))
    assert re.search(r"Channel misleads it\. .* \+3\.4 .* fault found for Marketplace", text)


@pytest.mark.parametrize("name", ["demo", "weak_in_north"])
def test_no_chart_is_drawn_twice(name, request):
    whole = request.getfixturevalue(name)
    blocks = [*whole.front.attention, *(b for each in whole.sections for b in each.blocks)]
    charts = [block.alt for block in blocks if isinstance(block, Chart)]
    assert len(charts) == len(set(charts))


def test_a_bare_result_takes_a_line_and_no_section(demo):
    assert "No hidden weak spot was confirmed." in words_of(section(demo, "other-checks"))
    assert "weak-spots" not in [each.key for each in demo.sections]
    assert "795 slices" in words_of(section(demo, "method"))


def test_groups_that_are_clear_in_every_check_share_one_line():
    checks = section(compose(report_gen.audit(healthy(60_000), **HEALTHY_OPTIONS).audit), "checks")
    assert sum(isinstance(block, Table) for block in checks.blocks) == 1
    assert "North (region)" in checks.blocks[-1].text


@pytest.mark.parametrize("language", ["en", "es"])
def test_each_cause_on_a_full_page_one_has_its_figures(language):
    def three_faults(logit, frame):
        shifts = 0.9 * (frame.region == "North") - 0.7 * (frame.channel == "Web")
        return logit + shifts + 0.6 * (frame.plan == "Fibre")

    audit = restyled(with_faults(three_faults), {"language": language})[0]
    front = compose(audit).front
    told = [block for block in front.attention if isinstance(block, Text)]
    assert len(audit.causes) >= 3 and len(told) >= 2
    assert all(re.search(r"\d", paragraph.text) for paragraph in told)
    assert any(isinstance(block, Chart) for block in front.attention)


@pytest.mark.parametrize(
    ("column", "value", "step"),
    [
        ("region", "North", "have someone check its answers for North."),
        (None, None, "do not take its scores at face value."),
    ],
)
def test_the_owner_is_told_what_to_do_meanwhile(column, value, step):
    audit = with_faults(lambda x, f: x + 0.8 * (f[column] == value if column else 1), 6000)
    assert compose(audit).front.decision.blocks[-1].lead == f"You: meanwhile, {step}"


def test_nobody_is_picked_for_review_by_a_protected_column():
    frame = healthy(8000).rename(columns={"region": "race"})
    frame.loc[frame.race == "North", "score"] *= 0.6
    result = report_gen.audit(frame, **HEALTHY_OPTIONS | {"groups": ["race"]})
    steps = [text.lead for text in compose(result.audit).front.decision.blocks]
    assert steps[-1] == "You: meanwhile, have someone spot-check its answers."


def test_a_fault_that_others_outweigh_is_not_told_as_todays_error():
    def nested(logit, frame):
        north, web = frame.region == "North", frame.channel == "Web"
        return logit + 1.0 * north + 1.0 * web - 1.2 * (north & web)

    document = compose(with_faults(nested))
    leads = [story.lead for part in document.parts for story in part.stories]
    assert (
        document.view.estimate("calibration_gap", {"region": "North", "channel": "Web"}).value > 0
    )
    assert any("mending the other faults would overshoot" in lead for lead in leads)
    assert not [lead for lead in leads if "North + Web" in lead and "more common" in lead]


@pytest.fixture(scope="module")
def weak_in_north():
    rng = np.random.default_rng(0)
    region = rng.choice(["North", "South", "East"], 9000)
    score = expit(rng.normal(0, np.where(region == "North", 0.4, 1.5)))
    frame = pd.DataFrame({"region": region, "score": score, "y": (rng.random(9000) < score) * 1})
    return compose(report_gen.audit(frame, outcome="y", score="score", groups=["region"]).audit)


def test_no_cut_off_is_offered_for_a_group_of_which_the_model_knows_less(weak_in_north):
    front = weak_in_north.front
    assert front.verdicts[0].headline == "It is a weaker guide for the North group."
    assert "cut-off" not in " ".join(map(printed, front.decision.blocks))


def test_an_auc_is_told_with_its_scale(weak_in_north):
    texts = " ".join(story.text for part in weak_in_north.parts for story in part.stories)
    assert re.search(r"coin toss gets 50 and perfection 100; it gets 6\d \(likely", texts)


def test_a_change_in_a_rare_share_is_on_the_scale_of_its_row():
    frame = healthy(30_000, intercept=-4.5)
    result = report_gen.audit(
        frame.assign(second=frame.score),
        **HEALTHY_OPTIONS | {"threshold": 0.1},
        challenger="second",
        challenger_threshold=0.05,
    )
    table = next(
        b for b in section(compose(result.audit), "challenger").blocks if isinstance(b, Table)
    )
    name, old, new, change = table.rows[0]
    assert name.after == "in 1,000"
    assert float(change.text) == pytest.approx(float(new.text) - float(old.text), abs=1)


def test_the_second_models_decisions_are_tabled_only_for_groups_that_matter():
    def rows(**options):
        frame = two_models(4000, new_noise=lambda f: np.where(f.region == "East", 0.1, 1.0))
        sections = compose(challenged(frame, groups=["region"], **options)).sections
        table = next(s for s in sections if s.key == "challenger-groups").blocks[1]
        return [row[0].text for row in table.rows]

    assert "East (region)" in rows() and len(rows()) < len(rows(protected=["region"])) == 4
