"""Which columns are about who people are."""

import re
import unicodedata
from collections.abc import Iterable

from msgspec.structs import replace

from report_gen.errors import SettingsError
from report_gen.settings.options import Settings

_ENGLISH = """
    sex gender female male transgender sexual sexuality lgbt lgbtq pregnant pregnancy marital
    married race racial ethnic ethnicity hispanic indigenous caste religion religious
    nationality citizen citizenship immigrant migrant foreign birthplace age agegroup ageband
    dob birth birthdate birthyear elderly disability disabled handicap veteran
"""
_SPANISH = """
    sexo genero mujer embarazo embarazada casado casada raza etnia etnico etnica etnicidad indigena
    casta credo nacionalidad ciudadania inmigrante migrante migratorio extranjero extranjera edad
    etario etaria nacimiento discapacidad discapacitado minusvalia
"""
_WORDS = frozenset((_ENGLISH + _SPANISH).split())
_PHRASES = ("estado civil", "national origin", "skin colour", "skin color", "color de piel")


def sounds_protected(name: str) -> bool:
    """Whether a word of the name, in English or Spanish, says so: `age_cat`, but not `usage`."""
    words = _words(name)
    singulars = {word.removesuffix(ending) for word in words for ending in ("", "s", "es")}
    return bool(singulars & _WORDS) or any(phrase in " ".join(words) for phrase in _PHRASES)


def protected_columns(settings: Settings, columns: Iterable[str]) -> tuple[str, ...]:
    """Those of `columns` that --protected or their own name marks, less --not-protected."""
    return tuple(
        column
        for column in dict.fromkeys(columns)
        if is_among(column, settings.protected)
        or (sounds_protected(column) and not is_among(column, settings.not_protected))
    )


def with_protected_groups(settings: Settings) -> Settings:
    """A column that --protected names is a group column too."""
    groups = settings.groups
    for name in settings.protected:
        if is_among(name, settings.not_protected):
            raise SettingsError(f"{name!r} is both --protected and --not-protected. Choose one.")
        if not is_among(name, groups):
            groups += (name,)
    return replace(settings, groups=groups)


def is_among(name: str, names: Iterable[str]) -> bool:
    """Whether `name` is one of the columns, whatever its case, accents and separators."""
    return any("".join(_words(name)) == "".join(_words(other)) for other in names)


def _words(name: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced).casefold())
    return re.findall(r"[^\W\d_]+|\d+", plain) or [name]
