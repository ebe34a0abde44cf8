"""What lies behind the flagged findings?"""

from msgspec.structs import replace

from report_gen.errors import SettingsError
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit
from report_gen.results.sorting_causes import sort_into_causes
from report_gen.settings.protected import is_among


def measure(study: Study) -> Answer:
    protected = study.protected
    for name in study.settings.not_protected:
        if not is_among(name, study.columns):
            raise SettingsError(
                f"--not-protected {name} is not a group, searched or feature column of this audit."
            )

    def sort(audit: Audit) -> Audit:
        causes = sort_into_causes(
            audit.findings, audit.scoring.kind, protected, study.settings.yes_is
        )
        return replace(audit, causes=causes, protected=protected)

    return Answer(conclude=sort)
