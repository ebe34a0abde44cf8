"""Does a second model do better?"""

from report_gen.analyses.challenger.comparison import challenge, challenge_one_sided
from report_gen.analyses.disclosure.folding import folded
from report_gen.cases import Decided
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    cases, population = study.scored.cases, study.scored.population
    if study.scored.ledger.outcomes_only_for and isinstance(population, Decided):
        return Answer(*challenge_one_sided(cases, folded(population).rows, study.settings))
    return Answer(*challenge(cases, study.settings))
