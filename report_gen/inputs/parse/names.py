"""Finding the user's column names in a header, and the header among the first rows."""

import re
from collections.abc import Callable, Collection, Sequence

from report_gen.inputs.parse.text import fold

HeaderLine = Sequence[str]


def loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", fold(name))


def positions_of(name: str, header: HeaderLine) -> list[int]:
    """The closest matches only: `prob` does not find `Prob` where there is a `prob`."""
    spellings: tuple[Callable[[str], str], ...] = (str.strip, fold, loose)
    for spell in spellings:
        wanted = spell(name)
        if found := [place for place, cell in enumerate(header) if spell(cell) == wanted]:
            return found
    return []


def find_header(rows: Sequence[HeaderLine], wanted: Collection[str]) -> tuple[int, int]:
    """The header's place, and how many of the wanted names it holds.

    Where no row holds any, it is the first that is about as full as the fullest.
    """
    names = {loose(name) for name in wanted}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    enough = 0.7 * max(filled)
    best = (-1, False, 0)
    for place, row in enumerate(rows):
        held = len(names.intersection(map(loose, row)))
        best = max(best, (held, filled[place] >= enough, -place))
        if best[:2] == (len(names), True):
            break
    return -best[2], best[0]
