"""From the user's sources to scored cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from report_gen import inputs
from report_gen.cases import Cases
from report_gen.pipeline.sources import Progress, Sources
from report_gen.results import GroupIdentity, Ledger
from report_gen.scoring import choose_scoring, to_cases
from report_gen.settings import Settings


@dataclass(frozen=True)
class Scored:
    cases: Cases
    ledger: Ledger
    calibration: Cases | None = None
    earlier: Cases | None = None


def load_scored(
    sources: Sources, settings: Settings, known: Sequence[GroupIdentity], progress: Progress
) -> Scored:
    loaded = inputs.load(sources.data, settings, known=known)
    scoring = choose_scoring(loaded.rows, settings)
    calibration = None
    if sources.calibration is not None:
        groups = loaded.ledger.groups
        rows = inputs.load(sources.calibration, settings, role="calibration", known=groups).rows
        calibration = to_cases(rows, scoring)
    earlier = to_cases(loaded.earlier, scoring) if loaded.earlier else None
    return Scored(to_cases(loaded.rows, scoring), loaded.ledger, calibration, earlier)
