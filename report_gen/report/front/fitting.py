"""Page one never spills over. Laying it out is slow, so its height is estimated first."""

import math
from collections.abc import Iterator

from report_gen.report.blocks import Block, Heading, Table, Text
from report_gen.report.document import Document
from report_gen.report.front.page import Front, Room, front_page

_ROOMS = (
    Room(),
    Room(1, 3, 6),
    Room(0.95, 3, 6),
    Room(0.95, 3, 6, in_practice=False),
    Room(0.9, 3, 6, in_practice=False),
    Room(0.9, 3, 4, in_practice=False),
    Room(0.9, 2, 4, in_practice=False),
    Room(0.87, 2, 4, in_practice=False),
    Room(0.83, 2, 4, in_practice=False),
    Room(0.9, 3, 0, in_practice=False),
    Room(0.9, 2, 0, in_practice=False),
    Room(0.85, 1, 0, in_practice=False),
    Room(0.75, 1, 0, in_practice=False),
    Room(0.6, 1, 0, in_practice=False),
)
_HEIGHTS = {"A4": 745, "Letter": 695}
_FONT, _LINE, _LETTERS_A_LINE = 9.8, 1.36, 116


def fits(document: Document) -> Iterator[Front]:
    """Ever tighter versions of page one, from the fullest that is likely to fit."""
    for room in _ROOMS:
        front = front_page(document.view, document.parts, room)
        if room is _ROOMS[-1] or _height(front) <= _HEIGHTS[document.view.settings.paper]:
            yield front


def _height(front: Front) -> float:
    """In points. The factors are the sizes and margins of report.css, in ems."""

    def lines(text: str, size: float = 1, width: float = 1) -> float:
        letters = _LETTERS_A_LINE * width / (size * front.scale)
        return math.ceil(len(text) / letters) * size * _LINE

    def ems(block: Block) -> float:
        if isinstance(block, Heading):
            return 2.8
        if isinstance(block, Text):
            text = f"{block.lead} {block.text}{' ' * 9 * bool(block.link)}"
            return lines(text, width=0.96) + (1.6 if block.style == "warning" else 0.45)
        if isinstance(block, Table):
            return 1.7 * len(block.rows) + 3.4 + lines(block.note, 0.82)
        return block.height / (_FONT * front.scale) + 0.9 + lines(block.caption, 0.82)

    decision = front.decision.blocks if front.decision else []
    blocks = (
        *front.warnings,
        *front.in_practice,
        *front.attention,
        *front.chart,
        *decision,
        *front.lines,
    )
    total = 4.4 + lines(front.scope) + 7.2 + 3.6 * bool(decision)
    first, *further = front.verdicts
    total += 2 + lines(first.headline, 1.26, 0.9) + lines(first.detail, 1.26)
    total += sum(1.2 + lines(f"{v.headline} {v.detail}", 1.05, 0.95) for v in further)
    return (total + sum(map(ems, (*blocks, *front.limits)))) * _FONT * front.scale
