"""The audited model, and what refitting it showed."""

import msgspec


class ModelFacts(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass
