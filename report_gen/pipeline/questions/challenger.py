"""Does a second model do better?"""

from report_gen.analyses.challenger.comparison import challenge
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    return Answer(*challenge(study.scored.cases, study.settings))
