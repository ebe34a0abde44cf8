"""Users' own text, made fit for a page: on one line, readable and short."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_NAME = 32


def capitalised(text: str) -> str:
    first = 1 + text.startswith("“")
    return text[:first].upper() + text[first:]


def spoken(name: str) -> str:
    """A column's name as words: `InternetService` and `internet_service` are "internet service"."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", plain(name)).split()
    if len(words) < 2:
        return plain(name)
    return " ".join(word if word.isupper() else word.lower() for word in words)


def shortened(text: str) -> str:
    """Long names often differ only at their end, so the middle goes."""
    if len(text) <= _LONGEST_NAME:
        return text
    return f"{text[: _LONGEST_NAME - 12].rstrip()}…{text[-11:].lstrip()}"


def shortened_apart(labels: Iterable[str]) -> dict[str, str]:
    """Short forms for the labels that `shortened` would make alike. Each keeps what differs."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        if len(label) > _LONGEST_NAME:
            alike.setdefault(shortened(plain(label)), []).append(label)
    short: dict[str, str] = {}
    for same in (same for same in alike.values() if len(same) > 1):
        texts = list(map(plain, same))
        columns = enumerate(zip(*texts, strict=False))
        shared = next((n for n, letters in columns if len(set(letters)) > 1), 0)
        start = max(texts[0].rfind(" ", 0, shared) + 1, shared - 8)
        forms = [f"{text[:10].rstrip()}…{text[start : start + 20].rstrip()}…" for text in texts]
        short |= dict(zip(same, forms if len(set(forms)) == len(forms) else texts, strict=True))
    return short


def plain(text: str) -> str:
    """Users' text on one line, without the control characters that a page cannot hold."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(c for c in spaced if unicodedata.category(c) != "Cc" and c not in _OVERRIDES)


_OVERRIDES = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))
