"""Page one's length. What it must say is counted first, and the rest is taken while it fits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from report_gen.report.blocks import Text, printed
from report_gen.report.charts.canvas import Chart

MOST_WORDS, MOST_NUMBERS = 250, 45
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def length(text: str, names: Sequence[str] = ()) -> tuple[int, int]:
    """Its words, which are whatever stands between spaces, and its numbers outside the `names`."""
    words = len(text.split())
    for name in sorted((name for name in names if name in text), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?![.,]?\d)", " ", text)
    return words, len(_NUMBER.findall(text))


@dataclass
class PageRoom:
    words: int = MOST_WORDS
    numbers: int = MOST_NUMBERS
    names: Sequence[str] = ()
    """Their digits are no figures to take in."""
    _shown: dict[Text, Text] = field(default_factory=dict)
    """Each paragraph that is on the page, and as much of it as is."""

    def spend(self, *pieces: str | Text | Chart) -> None:
        words, numbers = length(" ".join(map(_printed, pieces)), self.names)
        self.words, self.numbers = self.words - words, self.numbers - numbers

    def take(self, *pieces: str | Text | Chart) -> bool:
        """Spends on all of them if they fit, and otherwise on none."""
        words, numbers = length(" ".join(map(_printed, pieces)), self.names)
        if fits := words <= self.words and (not numbers or numbers <= self.numbers):
            self.spend(*pieces)
        return fits

    def swap(self, spent: str, longer: str) -> bool:
        """Takes a text in place of one that was spent on, if it fits."""
        words, numbers = length(spent, self.names)
        trial = PageRoom(self.words + words, self.numbers + numbers, self.names)
        if fits := trial.take(longer):
            self.words, self.numbers = trial.words, trial.numbers
        return fits

    def require(self, *paragraphs: Text, in_full: bool = False) -> None:
        """Shows their leads, whatever the length."""
        for each in (each for each in paragraphs if each not in self._shown):
            self._shown[each] = each if in_full or not each.lead else replace(each, text="")
            self.spend(self._shown[each])

    def add_leads(self, *paragraphs: Text) -> None:
        for each in paragraphs:
            if each not in self._shown and self.take(lead := replace(each, text="")):
                self._shown[each] = lead

    def add_texts(self, *paragraphs: Text) -> None:
        """Completes those whose leads are shown."""
        self.add_starts([(each, each.text) for each in paragraphs if each in self._shown])

    def add_starts(self, starts: Sequence[tuple[Text, str]]) -> bool:
        """Shows that much of each paragraph's text, where it fits. Returns whether all did."""
        for paragraph, start in starts:
            shown = self._shown[paragraph].text
            if len(start) > len(shown) and self.swap(shown, start):
                self._shown[paragraph] = replace(paragraph, text=start)
        return all(len(self._shown[paragraph].text) >= len(start) for paragraph, start in starts)

    def add_whole(self, *paragraphs: Text) -> None:
        self._shown |= {p: p for p in paragraphs if p not in self._shown and self.take(p)}

    def kept(self, paragraphs: Sequence[Text]) -> list[Text]:
        return [self._shown[each] for each in paragraphs if each in self._shown]


def _printed(piece: str | Text | Chart) -> str:
    if isinstance(piece, Text):
        diamond, page = "◆" * (piece.style == "flagged"), "Page 1" * bool(piece.link)
        return f"{diamond} {printed(piece)} {page}"
    return piece if isinstance(piece, str) else printed(piece)
