import msgspec


class TomlTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of `audit.toml`. A `ValueError` from `__post_init__` reaches the user."""
