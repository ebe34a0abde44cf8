"""Where a second model does better or worse. Its figures are the analysis `challenger`."""

from typing import Literal

import msgspec

from report_gen.results.figures import At, Group

SHARED: At = {"model": "current"}
"""Where some cases have no challenger score: the current model's figures on the others."""
SWITCHES = ("to_yes", "to_no")
"""The cases that would get a yes from the challenger alone, and from the current model alone."""

Standing = Literal[
    "better",
    "possibly_better",
    "not_distinguishable",
    "possibly_worse",
    "worse",
    "untested",
    "reversed",
]
"""`reversed`: its scores run the other way, so it was not compared."""


class ChallengerResult(msgspec.Struct, frozen=True, omit_defaults=True):
    """`possibly`: the difference shows, but not once the number of groups is allowed for."""

    group: Group
    standing: Standing
    p: float | None = None


class Challenge(msgspec.Struct, frozen=True, omit_defaults=True):
    overall: ChallengerResult
    groups: tuple[ChallengerResult, ...]
    cases_unscored: int = 0
    """Audited cases without a challenger score, which are left out of this comparison alone."""
    threshold: float | None = None
    """In its own units. None where decisions were not compared."""
    lower_is_positive: bool = False
    """Whether a low score of the challenger was read as a yes."""
    too_good: bool = False
    """It is all but perfect, so it probably saw the outcome. Switching to it is not tried."""
