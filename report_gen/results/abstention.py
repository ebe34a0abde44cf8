"""How the "don't know" bar was set."""

import msgspec


class Abstention(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
