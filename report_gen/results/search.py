"""Where weak spots were looked for."""

import msgspec


class Search(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
