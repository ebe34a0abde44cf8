import random
import shutil

import pytest
from msgspec.structs import replace

from report_gen import DataError, SettingsError, report
from report_gen.pipeline import run as pipeline
from report_gen.pipeline.commands.verify import verify
from report_gen.pipeline.sources import Sources
from report_gen.publish.folders import stem_of
from tests.publish.monthly import snapshot

A_WEEK_LATER = "1799366400"


@pytest.fixture
def earlier(monkeypatch):
    """The audits that the latest run read as its other months."""
    given, run_audit = [], pipeline.run_audit

    def spy(sources, settings, *, earlier, **options):
        audit = run_audit(sources, settings, earlier=earlier, **options)
        given[:] = [run.open() for run in earlier if run.opened]
        return audit

    monkeypatch.setattr(pipeline, "run_audit", spy)
    return given


def test_the_pdf_comes_first_and_is_named_like_its_folder(job, quick_pdf):
    files = job.run(format="json,pdf").files
    assert [path.name for path in files] == ["churn-2026-12.pdf", "audit.json", "manifest.json"]
    assert set(files) == set((job.out / "churn-2026-12").iterdir())


def test_without_a_period_the_day_names_the_folder(job):
    assert job.publish(period=None).name == "churn-2027-01-01"


def test_the_same_audit_on_a_later_day_draws_and_writes_nothing(job, monkeypatch):
    first = job.run()
    before = snapshot(first.files[0].parent)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", A_WEEK_LATER)
    monkeypatch.delattr(report, "render")
    for period in ("2026-12", "last-month"):
        again = job.run(period=period)
        assert (again.files, again.audit.date) == (first.files, first.audit.date)
    assert job.folders() == ["churn-2026-12"]
    assert snapshot(first.files[0].parent) == before


def test_any_other_output_is_the_next_revision(job, quick_pdf):
    first = job.publish()
    before = snapshot(first)
    assert job.publish(threshold=0.4).name == "churn-2026-12-r2"
    job.export("2026-12", seed=1)
    assert job.publish().name == "churn-2026-12-r3"
    assert job.run(format="pdf").files[0].name == "churn-2026-12-r4.pdf"
    assert job.publish().name == "churn-2026-12-r4"
    assert snapshot(first) == before


def test_an_edited_template_makes_a_revision(job):
    templates = job.folder / "templates"
    templates.mkdir()
    (templates / "extra.html").write_text("one")
    job.run(templates=templates)
    (templates / "extra.html").write_text("two")
    assert job.publish(templates=templates).name == "churn-2026-12-r2"


def test_going_back_to_older_figures_makes_them_the_latest_again(job):
    job.run()
    job.run(threshold=0.4)
    assert job.publish().name == "churn-2026-12-r3"


def test_going_back_to_an_older_look_reuses_its_folder(job):
    job.run()
    job.run(paper="Letter")
    assert job.publish().name == "churn-2026-12"


@pytest.mark.parametrize("file", ["audit.json", "manifest.json"])
def test_a_damaged_folder_is_not_pointed_at(job, file):
    (job.publish() / file).write_text("{")
    assert job.publish().name == "churn-2026-12-r2"


def test_bad_data_leaves_no_folder(job):
    with pytest.raises(DataError):
        job.run(period="2026-10")
    assert job.folders() == []


def test_any_name_gives_one_visible_folder_name():
    draw = random.Random(0)
    for _ in range(500):
        name = "".join(draw.choices("../\\ \n\0:*-aÑ東हि😀", k=draw.choice([1, 3, 300])))
        stem = stem_of(name)
        assert 0 < len(stem.encode()) <= 120
        assert stem[0] not in ".-"
        assert not set(stem) & set("/\\ \n\0:*")
    assert stem_of("Compra / Año 2") == "Compra-Año-2"


def test_history_is_the_latest_revision_of_each_month_oldest_first(job, earlier):
    latest = {}
    for month, revisions in (("2026-11", 11), ("2026-10", 1), ("2026-12", 1)):
        for seed in range(revisions):
            job.export(month, seed=seed)
            latest[month] = job.run(period=month).audit.to_json()
    job.run(period="last-month")
    assert [audit.to_json() for audit in earlier] == [latest["2026-10"], latest["2026-11"]]
    whole = job.run(period=None).audit  # it reads the latest month, and only for its bands
    assert ([audit.to_json() for audit in earlier], whole.history) == ([latest["2026-12"]], None)


@pytest.mark.parametrize("other", ["churn v2-2026-10", "churn v", "churn/v2", "Churn V2"])
def test_similar_names_do_not_mix(job, earlier, other):
    job.export("2026-11")
    own = job.publish(name="churn v2", period="2026-11")
    assert job.publish(name=other, period="2026-11") != own
    assert job.publish(name="churn v2", period="2026-11") == own
    job.export("2026-12")
    job.run(name="churn v2")
    assert [audit.name for audit in earlier] == ["churn v2"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:100]),
        lambda path: path.write_bytes(path.read_bytes().replace(b'"value":0.', b'"value":0.0')),
    ],
)
def test_an_unreadable_month_is_skipped_rather_than_taken_stale(job, earlier, caplog, damage):
    job.export("2026-11")
    job.run(period="2026-11")
    damage(job.publish(period="2026-11", threshold=0.4) / "audit.json")
    job.export("2026-12")
    assert job.run().exit_code == 0
    assert earlier == []
    assert "2026-11 is left out of the history" in caplog.text


def test_a_folder_copied_under_another_month_is_not_that_month(job, earlier, caplog):
    job.export("2026-11")
    shutil.copytree(job.publish(period="2026-11"), job.out / "churn-2026-10")
    job.export("2026-12")
    job.run()
    assert [audit.data.period for audit in earlier] == ["2026-11"]
    assert "another period" in caplog.text


def test_a_redrawn_run_is_neither_a_revision_nor_history(job, earlier):
    job.export("2026-11")
    first = job.run(period="2026-11")
    before = snapshot(first.files[0].parent)
    restyled = replace(first.audit, settings=replace(first.audit.settings, paper="Letter"))
    files = pipeline.redraw(restyled, job.settings())
    assert files[0].parent.name == "churn-2026-11-en"
    assert pipeline.redraw(restyled, job.settings()) == files
    assert "Unchanged" in verify(files[0].parent, None)[0]
    with pytest.raises(SettingsError, match="drawn from another run"):
        verify(files[0].parent, Sources(job.data))
    assert job.run(period="2026-11").files == first.files
    job.export("2026-12")
    job.run()
    assert [audit.settings.paper for audit in earlier] == ["A4"]
    assert snapshot(first.files[0].parent) == before
