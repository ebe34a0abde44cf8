"""What was done so that no tiny group can be worked out by subtraction."""

import msgspec

WITHHELD = "withheld"
"""Why a combination has no figures: with them, those of a tiny one would follow."""


class Fold(msgspec.Struct, frozen=True):
    """So many cases of the group `label` are counted in the figures of the group `into`."""

    column: str
    label: str
    into: str
    cases: int
