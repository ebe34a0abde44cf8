"""Which flagged findings of a model of several classes does each fault explain?"""

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.calibration import by_score_bin
from report_gen.analyses.causes.attribution import (
    as_faults_only,
    by_fault,
    closing,
    common_direction,
    explainable,
    gathered,
    lies_in_spot,
    responsible,
    suspects,
    terms_by_fault,
)
from report_gen.analyses.causes.corrected_means import CorrectedMeans
from report_gen.analyses.causes.stepwise import ALL, Place
from report_gen.analyses.core.grouping import Grouping, members_of
from report_gen.analyses.tasks.multiclass.causes.correction import (
    chances,
    refit,
)
from report_gen.analyses.tasks.multiclass.causes.faults import ClassFaults
from report_gen.analyses.tasks.multiclass.causes.likelihood import FIRST_CLASS, logs_of
from report_gen.analyses.tasks.multiclass.tallies import ClassTallies
from report_gen.cases import ClassCases
from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Audit, Finding
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Band, Cause, Correction, Direction, Term
from report_gen.results.sorting_causes import Diagnosis, cause_of, direction_of
from report_gen.results.tasks.multiclass import single_bar
from report_gen.stats import conformal
from report_gen.stats.arrays import Floats, in_columns

_OF_CONFIDENCE: dict[Direction | None, Direction] = {"too_high": "too_sure", "too_low": "too_timid"}


def diagnose(faults: ClassFaults, audit: Audit) -> tuple[Diagnosis, Correction | None]:
    """The faults as causes, and their correction: None where no fitted fault is a cause."""
    flagged = explainable(audit.findings)
    if not flagged:
        return Diagnosis(), None
    attribution = _Attribution(faults, audit, flagged)
    faulty, in_spots, left = gathered(
        flagged,
        attribution.explained(),
        attribution.cause,
        attribution.spot_behind,
        lambda place: len(faults.established.get(place, ())) or 1,
    )
    correction = _correction(faults) if faulty else None
    # Where it knows less, its sets fall short too: that is one cause.
    harder = [finding.group for finding in left if finding.code == ACCURACY_GAP]
    short = (f for f in flagged if f.metric == "coverage" and f.group in harder)
    return Diagnosis(faulty + in_spots, dict.fromkeys(map(check_key, short), "limit")), correction


def of_confidence(cause: Cause) -> Cause:
    """A probability of the predicted class that is too high or low is too sure or too timid."""
    if cause.nature != "fault" or "class" in cause.explains[0].at:
        return cause
    return replace(cause, direction=_OF_CONFIDENCE.get(cause.direction, cause.direction))


def _correction(faults: ClassFaults) -> Correction:
    """The correction, refitted with only the coefficients that are needed.

    Any fault of confidence gets a temperature.
    """
    tests, labels = faults.tests, faults.tests.cases.outcome.labels
    terms = tuple(
        Term(
            tests.groupings[number].groups[code],
            0,
            float(min(needed) < FIRST_CLASS),
            {labels[f - FIRST_CLASS]: 0 for f in needed if f >= FIRST_CLASS},
        )
        for (number, code), needed in faults.needed.items()
    )
    form = Correction(floor=tests.floor, terms=terms)
    return refit(form, labels, tests.sample, tests.members(list(faults.needed)))


class _Attribution:
    def __init__(self, faults: ClassFaults, audit: Audit, flagged: list[Finding]) -> None:
        self._faults, self._audit, self._flagged = faults, audit, flagged
        self._cases = faults.tests.cases
        spots = audit.search.spots if audit.search else ()
        self._means = CorrectedMeans(self._cases, spots, self._values_after)
        leads = {place: own[0] for place, own in faults.established.items()}
        self._terms = terms_by_fault(faults.fitted, leads, flagged)

    def explained(self) -> dict[Place, list[Finding]]:
        """For each fault, its own findings and then the others that it explains."""
        established = self._faults.established
        stated = {place: established[place] for place in self._terms if place in established}
        explained = by_fault(self._flagged, stated, self._responsible)
        if ALL not in established and (own := as_faults_only(explained.pop(ALL, ()))):
            explained[ALL] = own
        return explained

    def cause(self, place: Place, findings: list[Finding]) -> Cause:
        tests, lead = self._faults.tests, findings[0]
        direction = direction_of(lead)
        if place not in self._faults.established:
            sides = {finding.gap.size > 0 for finding in findings if finding.gap}
            direction = common_direction(sides)
        group = tests.groupings[place.grouping].groups[place.code]
        bands = () if group or "class" in lead.at else self._bands()
        return replace(cause_of("fault", findings, direction), group=group, bands=bands)

    def spot_behind(self, finding: Finding) -> Finding | None:
        """The weak spot that holds a calibration gap: the other cases have little of it."""
        spots = [each for each in self._flagged if each.code == WEAK_SPOT]
        if not spots or finding.code == WEAK_SPOT or finding.metric != "calibration_gap":
            return None
        cases, rows = self._cases, self._means.rows(finding)
        assert cases.score is not None and cases.class_scores is not None
        miss = cases.score - cases.correct
        if "class" in finding.at:
            code = cases.outcome.labels.index(str(finding.at["class"]))
            miss = cases.class_scores[:, code] - (cases.outcome.codes == code)
        for spot in spots:
            inside = self._means.rows(spot)
            outside = self._means.over(rows & ~inside, miss)
            is_wider = not (rows & ~inside).any() or not (rows & inside).any()
            whole = self._means.over(rows, miss)
            if whole and not is_wider and lies_in_spot(outside, whole, finding):
                return spot
        return None

    def _responsible(self, finding: Finding) -> Place | None:
        """The fault that a finding belongs to, if any.

        A gap in accuracy or coverage is closed as far as the probabilities overstate it.
        """
        assert finding.gap is not None
        if finding.metric == "auc" or not self._terms:
            return None
        means, metric = self._means.of(finding), finding.metric

        def harm(applied: frozenset[Place]) -> float:
            own, rest = np.nan_to_num(means(applied, metric))
            return float(abs(own) if metric == "calibration_gap" else own - rest)

        size, tried = finding.gap.size, suspects(self._terms, self._faults.established)
        found = (responsible(size, closing(places, harm), finding) for places in tried)
        return next(filter(None, found), None)

    def _values_after(self, cases: ClassCases, applied: frozenset[Place], metric: str) -> Floats:
        """Each case's chance, with these faults corrected, that today's answer or set is right.

        For a calibration gap, less whether it was.
        """
        assert cases.class_scores is not None
        tests, fitted = self._faults.tests, self._faults.fitted
        terms = sorted(fitted[term] for place in applied for term in self._terms[place])
        chance = today = cases.class_scores.T
        if terms:
            coefficients = tests.fit(fitted).coefficients[[p in terms for p in sorted(fitted)]]
            members = [members_of(cases, tests.groupings[n].groups[code]) for n, code in terms]
            logs = logs_of(cases.class_scores, tests.floor)
            chance = chances(logs, cases.predicted.codes, members, coefficients)
        if metric == "coverage":
            bar = single_bar(self._audit)
            assert bar is not None
            return np.asarray(np.einsum("kn,kn->n", chance, conformal.reaches(today, bar)))
        top = in_columns(chance.T, cases.predicted.codes)
        return top - cases.correct if metric == "calibration_gap" else top

    def _bands(self) -> tuple[Band, ...]:
        """Confidence and accuracy in up to five bands.

        Each is two bins of confidence, so it tells nothing that their figures do not.
        """
        bins = by_score_bin(self._cases)
        fifths = Grouping(bins.codes // 2, [{}] * ((len(bins) + 1) // 2), ())
        tallies = ClassTallies(self._cases, fifths)
        right = tallies.accuracy
        columns = tallies.size.astype(int), tallies.top.mean_score, right.value, *right.wilson()
        return tuple(map(Band, *(column.tolist() for column in columns)))
