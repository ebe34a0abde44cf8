"""What the options for cut-offs would cost."""

import msgspec


class CutOffs(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
