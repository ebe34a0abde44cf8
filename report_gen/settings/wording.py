"""The user's own words for what is audited."""

from msgspec import field

from report_gen.settings.toml_table import TomlTable


class Noun(TomlTable, frozen=True):
    many: str
    one: str | None = None
    feminine: bool = False


class Nouns(TomlTable, frozen=True):
    """A bare string is the plural."""

    cases: str | Noun | None = None
    positives: str | Noun | None = None
    negatives: str | Noun | None = None
    happened: str | None = None
    action: str | None = None
    """What is done to a case that gets a yes, as a past participle: "called", "llamados"."""
    yeses: str | Noun | None = None
    """The yeses as things: "calls"."""
    false_alarms: str | Noun | None = None
    """The yeses that prove wrong: "wasted calls"."""


class Translation(TomlTable, frozen=True):
    """The same words in one more language."""

    name: str | None = None
    purpose: str | None = None
    nouns: Nouns = Nouns()
    labels: dict[str, str] = field(default_factory=dict)
