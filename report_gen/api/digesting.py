import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from report_gen.api.result import Result
from report_gen.pipeline.digest import TIME_LIMIT
from report_gen.pipeline.digest.items import Given, plan

if TYPE_CHECKING:
    from report_gen.pipeline.digest.publishing import DigestResult

ItemSource = str | os.PathLike[str] | Result


def digest(
    *items: ItemSource | Iterable[ItemSource],
    config: str | os.PathLike[str] | None = None,
    time_limit: float = TIME_LIMIT,
    **options: Any,
) -> "DigestResult":
    """Audit several models and write one report, as `report-gen digest` does.

    An item is an `audit.toml`, a run folder or a `Result`, and a list of them will do. A model
    that fails raises nothing: see the result's `models`, `errors` and `exit_code`. One that takes
    over `time_limit` minutes has failed.
    """
    from report_gen.pipeline.digest.publishing import publish

    given: list[Given] = []
    for item in items:
        several = [item] if isinstance(item, str | os.PathLike | Result) else item
        given += [one.audit if isinstance(one, Result) else one for one in several]
    return publish(*plan(given, options, config), time_limit=time_limit, fork=False)
