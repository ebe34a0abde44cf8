"""Where a second model ranks better or worse. Its figures are the analysis `challenger`."""

from typing import Literal

import msgspec

from report_gen.results.figures import Group

Standing = Literal[
    "better", "possibly_better", "not_distinguishable", "possibly_worse", "worse", "untested"
]


class Duel(msgspec.Struct, frozen=True, omit_defaults=True):
    """`possibly`: the difference shows, but not once the number of groups is allowed for."""

    group: Group
    standing: Standing
    p: float | None = None


class Challenge(msgspec.Struct, frozen=True):
    overall: Duel
    groups: tuple[Duel, ...]
