"""Fill in what audits of earlier formats did not store."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from report_gen.results.sorting_causes import sort_into_causes
from report_gen.results.verdict import verdict_of
from report_gen.settings.protected import protected_columns

if TYPE_CHECKING:
    from report_gen.results.audit import Audit

AnyAudit = TypeVar("AnyAudit", bound="Audit")


def migrated(audit: AnyAudit) -> AnyAudit:
    """The audit with what its format did not store filled in.

    Format 1 has no causes or verdict: they come from its findings. What it stored is kept.
    """
    if audit.format > 1:
        return audit
    settings, features = audit.settings, audit.model.features if audit.model else ()
    protected = protected_columns(settings, (*settings.groups, *settings.search, *features))
    causes = sort_into_causes(audit.findings, audit.scoring.kind, protected)
    audit = replace(audit, protected=protected, causes=causes)
    return replace(audit, verdict=verdict_of(audit))
