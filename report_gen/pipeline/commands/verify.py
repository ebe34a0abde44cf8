"""Check a run folder against its manifest and, given the data, its figures against a new audit."""

import dataclasses
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from report_gen.errors import DataError, SettingsError
from report_gen.pipeline.audit import run_audit
from report_gen.pipeline.commands.differences import Difference, differences
from report_gen.pipeline.commands.method_changes import CHANGES, Runs, settings_as_then
from report_gen.pipeline.run import beside_data, input_file
from report_gen.pipeline.sources import Sources
from report_gen.publish import archive, checksums
from report_gen.publish.folders import AUDIT, DIGEST
from report_gen.publish.manifest import NOTICE, Manifest, installed_versions, refuse_changes
from report_gen.results import Audit
from report_gen.settings.options import BASELINE, SIDE_INPUTS

_FROM_EARLIER_RUNS = ("estimates.history", "estimates.reference", "estimates.drift")


def verify(run: Path, sources: Sources | None, *, trust_model: bool = False) -> list[str]:
    folder = run.parent if run.is_file() else run
    if not folder.is_dir():
        raise SettingsError(f"There is no run folder at {run}.")
    manifest = Manifest.load(folder)
    refuse_changes(f"{folder} does not match its manifest:", manifest.changes_in(folder))
    lines = [f"Unchanged since the run of {manifest.date}: {', '.join(manifest.outputs)}."]
    if DIGEST in manifest.outputs:
        if sources:
            raise SettingsError(f"{folder} is a digest. Give the data with a model's own run.")
        return [*lines, "To check a model's figures, verify its own run folder.", NOTICE]
    audit = archive.open_run(folder)
    if sources is None:
        lines.append("The figures were not computed again. Give the data to check them too.")
    elif manifest.redrawn:
        raise SettingsError(
            f"{folder} was drawn from another run. Give the data with that run's folder."
        )
    else:
        sources = _completed(sources, audit)
        lines += _check_inputs(manifest, sources)
        lines += _check_figures(folder, manifest, audit, sources, trust_model)
    return [*lines, NOTICE]


def _completed(sources: Sources, audit: Audit) -> Sources:
    """The run's inputs, no more and no fewer. No path is ever taken from the folder."""
    model = BASELINE if audit.settings.model == BASELINE and not sources.model else sources.model
    sources = dataclasses.replace(sources, model=model)
    if len(sources.joins) != len(joins := audit.settings.joins):
        raise SettingsError(
            f"The run joined {', '.join(joins)}. Give each with --join, in that order."
            if joins
            else "The run did not use --join. Leave it out."
        )
    for role in SIDE_INPUTS:
        recorded, given = getattr(audit.settings, role), getattr(sources, role)
        if recorded and given is None:
            raise SettingsError(f"The run also read {recorded}. Give that file with --{role}.")
        if (given is not None and not recorded) or (recorded == BASELINE) != (given == BASELINE):
            raise SettingsError(f"The run did not use this --{role}. Leave it out.")
    return sources


def _check_inputs(manifest: Manifest, sources: Sources) -> list[str]:
    """Compares the inputs' checksums with the manifest's.

    It comes before the audit, so that a model is not loaded unless it is the audited one.
    """
    same, changes = [], []
    for role, source in ({"data": sources.data} | beside_data(sources)).items():
        recorded, given = manifest.inputs.get(role), input_file(source)
        if recorded and given and checksums.matches(given, recorded.sha256):
            same.append(given.name)
        elif recorded and given:
            changes.append(
                f"{role}: {given.name} has SHA-256 {checksums.of_file(given)[:12]}..., "
                f"and the run read {recorded.name or 'a table'} with {recorded.sha256[:12]}..."
            )
    refuse_changes("These are not the inputs that were audited:", changes)
    return [f"Identical to what was audited: {', '.join(same)}."] if same else []


def _check_figures(
    folder: Path, manifest: Manifest, audit: Audit, sources: Sources, trust_model: bool
) -> list[str]:
    earlier, lost = _earlier_runs(folder, manifest)
    paths = {role: str(path) for role in SIDE_INPUTS if (path := getattr(sources, role))}
    settings = replace(audit.settings, name=audit.name, trust_model=trust_model, **paths)
    settings = replace(settings, joins=tuple(map(str, sources.joins)), **settings_as_then(audit))
    known = audit.data.groups if lost else ()  # a lost run may have set the labels and bands
    # The day of the run settles which month was last, and which waivers still held.
    try:
        again = run_audit(sources, settings, earlier=earlier, known=known, day=audit.date)
    except DataError as error:
        raise DataError(
            f"The folder is unchanged, but its figures cannot be computed again. {error}"
        ) from None
    # As stored, not as loaded: loading fills in what an older format did not have.
    stored, fresh = map(msgspec.json.decode, ((folder / AUDIT).read_bytes(), again.to_json()))
    del stored["data"]["source"]  # a file may be renamed
    if input_file(sources.data):
        del stored["data"]["fingerprint"]  # compared already, whatever its line ends

    runs, changed, not_compared = Runs(audit, again), [], Counter[str]()
    for difference in differences(stored, fresh):
        if method := next((m for m in CHANGES if m.covers(runs, difference)), None):
            not_compared[f"{method.what}, as the method has changed since the run"] += 1
        elif lost and _may_rest_on_earlier_runs(difference):
            not_compared[f"what rests on runs missing or changed ({', '.join(lost)})"] += 1
        else:
            changed.append(difference.sentence)
    refuse_changes("The figures do not come out the same:", changed, _other_causes(manifest, lost))
    if not not_compared:
        return [f"All {len(audit.estimates):,} figures and every finding come out the same again."]
    return [
        "The figures and findings come out the same again, but for these, which are not compared:",
        *(f"  {what}: {n:,} value{'s' * (n > 1)}." for what, n in not_compared.items()),
    ]


def _may_rest_on_earlier_runs(difference: Difference) -> bool:
    """Whether a missing earlier run could account for this difference.

    All tests are judged together, so one month less can move any finding.
    """
    own = difference.key.startswith(("estimates.", "data.", "scoring.", "approval.rules"))
    return not own or difference.key.startswith(_FROM_EARLIER_RUNS)


def _earlier_runs(folder: Path, manifest: Manifest) -> tuple[list[archive.StoredRun], list[str]]:
    """The very revisions that the run read, even where later ones have joined them since."""
    beside = archive.stored_runs(folder.resolve().parent, manifest.name)
    found = {}
    for run in beside:
        name = run.folder.name
        if run.manifest and run.manifest.outputs.get(AUDIT) == manifest.earlier.get(name, ""):
            with suppress(DataError):
                run.open()
                found[name] = run
    return list(found.values()), [name for name in manifest.earlier if name not in found]


def _other_causes(manifest: Manifest, lost: list[str]) -> str:
    now = installed_versions()
    then = [f"{name} {was}" for name, was in manifest.versions.items() if now.get(name) != was]
    causes = [f"The run used other versions: {', '.join(then)}."] if then else []
    if lost:
        causes.append(f"It also read runs that are now missing or changed: {', '.join(lost)}.")
    return " ".join(causes)
