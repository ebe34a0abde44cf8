"""Does each rating grade have the risk that it states?"""

from report_gen.analyses.grades import grades
from report_gen.pipeline.questions.study import Answer, Study


def measure(study: Study) -> Answer:
    return Answer(*grades(study.cases))
