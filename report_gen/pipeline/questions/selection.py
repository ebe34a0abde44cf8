"""Who gets a yes?"""

from msgspec.structs import replace

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.disclosure.publishing import publishable
from report_gen.analyses.selection import selection
from report_gen.cases import Decided
from report_gen.pipeline.questions.study import Answer, Study
from report_gen.results import Audit


def measure(study: Study) -> Answer:
    population, yes_is_good = study.scored.population, study.settings.yes_is != "bad"
    assert isinstance(population, Decided)
    if population is study.scored.cases:
        return Answer(Measured(selection(population, yes_is_good=yes_is_good)))
    safe = folded(population)

    def note_folds(audit: Audit) -> Audit:
        return replace(audit, folds=tuple(dict.fromkeys((*audit.folds, *safe.folds))))

    measured = Measured(selection(safe.rows, yes_is_good=yes_is_good))
    return Answer(publishable(measured, safe), conclude=note_folds)
