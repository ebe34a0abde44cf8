"""Page one's length. What it must say is counted first, and the rest is taken while it fits."""

import re
from dataclasses import dataclass

from report_gen.report.blocks import Text, printed
from report_gen.report.charts.canvas import Chart

MOST_WORDS, MOST_NUMBERS = 250, 45
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def length(text: str) -> tuple[int, int]:
    """Its words, which are whatever stands between spaces, and the numbers among them."""
    return len(text.split()), len(_NUMBER.findall(text))


@dataclass
class Budget:
    words: int = MOST_WORDS
    numbers: int = MOST_NUMBERS

    def spend(self, *pieces: str | Text | Chart) -> None:
        words, numbers = length(" ".join(map(_printed, pieces)))
        self.words, self.numbers = self.words - words, self.numbers - numbers

    def take(self, *pieces: str | Text | Chart) -> bool:
        """Spends on all of them if they fit, and otherwise on none."""
        words, numbers = length(" ".join(map(_printed, pieces)))
        if fits := words <= self.words and (not numbers or numbers <= self.numbers):
            self.spend(*pieces)
        return fits

    def swap(self, spent: str, longer: str) -> bool:
        """Takes a text in place of one that was spent on, if it fits."""
        words, numbers = length(spent)
        trial = Budget(self.words + words, self.numbers + numbers)
        if fits := trial.take(longer):
            self.words, self.numbers = trial.words, trial.numbers
        return fits


def _printed(piece: str | Text | Chart) -> str:
    if isinstance(piece, Text):
        diamond, page = "◆" * (piece.style == "flagged"), "Page 1" * bool(piece.link)
        return f"{diamond} {printed(piece)} {page}"
    return piece if isinstance(piece, str) else printed(piece)
