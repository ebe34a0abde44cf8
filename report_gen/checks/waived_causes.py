"""A waiver that accepts a cause accepts the findings that it explains."""

from report_gen.results import Audit, Group
from report_gen.results.questions.causes import Cause, FindingKey
from report_gen.settings import Waiver


def accepted_with_causes(waiver: Waiver, audit: Audit) -> tuple[FindingKey, ...]:
    """A gap on a protected column is accepted only by a waiver whose group names that column."""

    def may_accept(group: Group) -> bool:
        return all(c in (waiver.group or ()) for c in group if c in audit.protected)

    causes = [cause for cause in audit.causes if _is_meant(waiver, cause)]
    return tuple(key for cause in causes for key in cause.explains if may_accept(key.group))


def _is_meant(waiver: Waiver, cause: Cause) -> bool:
    if waiver.cause != cause.nature:
        return waiver.finding == cause.code and waiver.covers(cause.group)
    # Which of its gaps leads a trade-off or a limit can change from month to month.
    is_shared = cause.nature not in ("fault", "change")
    groups = [key.group for key in cause.explains] if is_shared else [cause.group]
    return any(map(waiver.covers, groups))
