"""The result of the approval rules."""

import msgspec


class Approval(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
