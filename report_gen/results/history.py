"""What changed since earlier months."""

import msgspec


class History(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
