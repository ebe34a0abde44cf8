"""Which groups a correction has terms for, and which of those it may change."""

import numpy as np

from report_gen.analyses.core.grouping import members_of
from report_gen.analyses.remedies.stand_ins import stand_in
from report_gen.cases import Rows
from report_gen.results import Audit, Group
from report_gen.results.ledger import RARE
from report_gen.results.questions.remedies import Remedy, corrects_all
from report_gen.stats.arrays import Ints


def faulty_groups(audit: Audit) -> list[Group]:
    """The groups at fault that the correction has something for. All cases are the group {}."""
    if audit.correction is None:
        return []
    fitted = [term.group for term in audit.correction.terms]
    fitted += [{}] * corrects_all(audit.correction)
    faults = (
        c for c in audit.causes if c.nature == "fault" and c.direction not in (None, "ranking")
    )
    return [group for group in (cause.group for cause in faults) if group in fitted]


def in_faulty_groups(cases: Rows, audit: Audit) -> Ints | None:
    """1 for the rows of any group at fault and 0 for the others, to stratify the folds by."""
    members = [members_of(cases, group) for group in faulty_groups(audit) if group]
    return np.any(members, axis=0).view(np.int8) if members else None


def permitted(cases: Rows, audit: Audit) -> tuple[Remedy, list[Group], list[Group]]:
    """The remedy before it is priced, the groups whose terms are barred as protected or as
    stand-ins, and the groups at fault that are left."""
    faults = faulty_groups(audit)
    assert audit.correction is not None
    fitted = [term.group for term in audit.correction.terms if term.group]
    barred = [group for group in fitted if not group.keys().isdisjoint(audit.protected)]
    candidates = (group for group in fitted if group not in barred)
    stand_ins = [found for g in candidates if (found := stand_in(cases, g, audit.protected))]
    barred += [each.group for each in stand_ins]
    if any(group not in faults for group in barred):
        # That group merely lacks the fault of all the others, which is thus a protected group's.
        barred += [{}, *(group for group in fitted if group not in faults)]
    # No new row is in the pool that keeps tiny groups from being worked out.
    pools = {(fold.column, RARE) for fold in audit.folds if fold.into == RARE}
    pools -= {(each.column, RARE) for each in audit.data.groups if RARE in each.labels}
    barred += [group for group in fitted if not pools.isdisjoint(group.items())]
    allowed = [group for group in faults if group not in barred]
    stand_ins = [each for each in stand_ins if each.group in faults]
    remedy = Remedy(key="recalibrate", groups=(*filter(None, allowed),), stand_ins=(*stand_ins,))
    return remedy, barred, allowed
