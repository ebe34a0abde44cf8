"""Columns and groups as a reader knows them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from string import digits

from report_gen.report.view.lookup import MOST_ROWS, Lookup
from report_gen.report.words.language import NO_WORDS, YES_WORDS
from report_gen.report.words.names import plain, shortened, shortened_apart, spoken
from report_gen.results import FEWEST_SHOWN, Group
from report_gen.results.ledger import BLANK, RARE
from report_gen.results.questions.weak_spots import Condition, Spot
from report_gen.results.verdict import FEW_CASES

FOLDED = "†"
_MEANINGLESS_ALONE = {"yes", "no", "si", "sí", "true", "false", "other", "otro", "none", "unknown"}


class Naming(Lookup):
    def column(self, column: str) -> str:
        """Its name, which says so where its numbers are cut into bands."""
        name = self.spoken(column)
        return self.words.say("{column} band", column=name) if column in self._banded else name

    def spoken(self, column: str) -> str:
        """Its name as words, for the middle of a sentence."""
        return _isolated(shortened(plain(self.words.labels.get(column) or spoken(column))))

    def label(self, group: Group, *, whole: bool = False) -> str:
        """A group's name for a table or a chart that already says which column it is about."""
        if not group:
            return self.words.say("All {cases}")
        if len(group) > 1:
            return self.name(group)
        (value,) = group.values()
        w = self.words
        text = {BLANK: w.say("(blank)"), RARE: w.say("(rare values)")}.get(value) or plain(value)
        text = text if whole else self._short_labels.get(value) or shortened(text)
        return _isolated(text) + self._dagger(group)

    def has_folded(self, group: Group) -> bool:
        """Whether its figures take in a few cases of another group, or lack a few of its own."""
        return not self._with_folds.isdisjoint(group.items())

    @cached_property
    def _with_folds(self) -> set[tuple[str, str]]:
        hosts = {(fold.column, fold.into) for fold in self.audit.folds}
        givers = {(fold.column, fold.label) for fold in self.audit.folds}
        return hosts | {
            part for part in givers if self.count("cases", dict([part])) >= FEWEST_SHOWN
        }

    def _dagger(self, group: Group) -> str:
        return FOLDED * (self.marks_folds and self.has_folded(group))

    @property
    def marks_folds(self) -> bool:
        """Whether daggers tell groups apart. On very many they would not, and a limit says it."""
        return 0 < len(self._with_folds) <= MOST_ROWS

    def about_folds(self) -> str:
        return self.words.say("Some {cases} are counted in another group, to keep them private.")

    def folded_note(self) -> str:
        return FOLDED + self.about_folds()

    def row_label(self, group: Group, *, named: bool = False) -> str:
        """A group's name for a chart with no table beside it to warn of a small group."""
        few = self.count("cases", group) < FEW_CASES
        label = self.name(group) if named or self.label(group).isdigit() else self.label(group)
        return f"{label} ({self.words.say('few')})" if few else label

    def name(self, group: Group) -> str:
        """For a sentence. A value such as `1`, `No` or `< 25` brings its column's name along."""
        spots = self.audit.search.spots if self.audit.search else ()
        spot = next((spot for spot in spots if spot.group == group), None)
        if spot and group not in self.groups(*group):
            return self.spot_name(spot)
        if len(group) > 1:
            return "\u00a0+ ".join(self.name({column: value}) for column, value in group.items())
        for column, value in group.items():
            if (answer := self._as_answer(column, value)) is not None:
                w, about = self.words, self.spoken(column)
                named = (
                    w.say("“{column}”", column=about)
                    if answer
                    else w.say("no “{column}”", column=about)
                )
                return named + self._dagger(group)
            if not self._stands_alone(value):
                is_band = value == BLANK or value[0] in "<>≤≥" or bool(set(value) & set("–-"))
                return f"{self.spoken(column)}{' ' if is_band else ' = '}{self.label(group)}"
        return self.label(group)

    def spot_name(self, spot: Spot) -> str:
        """`tenure under 6 and contract Month-to-month`."""
        return self.words.listed(list(map(self.condition_name, spot.conditions)))

    def condition_name(self, condition: Condition) -> str:
        w, column = self.words, self.spoken(condition.column)
        if condition.equals == BLANK:
            return w.say("{column} blank", column=column)
        if condition.equals is not None:
            return f"{column} {self.label({condition.column: condition.equals})}"
        low, high = (w.score(end or 0, 15) for end in (condition.at_least, condition.under))
        if condition.at_least is None:
            return w.say("{column} under {high}", column=column, high=high)
        if condition.under is None:
            return w.say("{column} {low} or more", column=column, low=low)
        return w.say("{column} from {low} to under {high}", column=column, low=low, high=high)

    def names(self, groups: Iterable[Group], most: int | None = 2) -> str:
        """The distinct groups in a list, which counts those beyond the first `most`."""
        return self.words.listed(list(dict.fromkeys(map(self.name, groups))), most)

    def full_name(self, group: Group) -> str:
        """A group's name for page one, and other places where groups of several columns meet."""
        if len(group) == 1 and (label := self.label(group))[:1].isalpha():
            ((column, value),) = group.items()
            if self._names_its_column(column, value):
                return label
            if len(value) > 1 and value.lower() not in _MEANINGLESS_ALONE:
                return f"{label} ({self.column(column)})"
        return self.name(group)

    def who(self, group: Group) -> str:
        """A group's cases to follow "for" or "among": "Fibre customers", "the Fibre group"."""
        w = self.words
        if not group:
            return w.say("all {cases}")
        if len(group) > 1:
            return w.say("{cases} in {name}", name=self.name(group))
        ((column, value),) = group.items()
        about, label = self.spoken(column), self.label(group)
        answer = self._as_answer(column, value)
        if value == BLANK:
            return w.say("{cases} with {column} blank", column=about)
        if answer:
            return w.say("{cases} with “{column}”", column=about)
        if answer is not None:
            return w.say("{cases} without “{column}”", column=about)
        if self._names_its_column(column, value):
            return w.say("{cases} in {name}", name=label)
        if self._stands_alone(value) and len(value.split()) < 3 and not set(value) & set(digits):
            if w.nouns.cases:
                return w.say("{label} {cases}", label=label)
            return w.say("the {label} group", label=label)  # or "cases among cases"
        label = f"“{label}”" if value[0].isalpha() and len(value) > 1 else label
        return w.say("{cases} whose {column} is {label}", column=about, label=label)

    @cached_property
    def names_with_digits(self) -> list[str]:
        """Those of groups, classes and columns. A bare number is left out: it reads as a figure."""
        labels = (self._short_labels.get(v) or shortened(plain(v)) for v in self._label_uses)
        names = {*labels, *map(self.spoken, self.columns)}
        return sorted(n for n in names if set(n) & set(digits) and n.strip(f"{digits}.,-"))

    @cached_property
    def _short_labels(self) -> dict[str, str]:
        return shortened_apart(self._label_uses)

    @cached_property
    def _label_uses(self) -> Counter[str]:
        data = self.audit.data
        return Counter([*(label for each in data.groups for label in each.labels), *data.classes])

    def _as_answer(self, column: str, value: str) -> bool | None:
        """Whether a value says yes or no to its column. Among other codes, 1 says neither."""
        if (word := value.lower()) not in YES_WORDS | NO_WORDS:
            return None
        words = {label.lower() for label in self.labels(column)} - {BLANK}
        is_clear = words <= YES_WORDS | NO_WORDS or (len(word) > 1 and word.isalpha())
        return word in YES_WORDS if is_clear else None

    def _names_its_column(self, column: str, value: str) -> bool:
        """As "Region 2" does, in the column `region`."""
        first, _, rest = value.casefold().partition(" ")
        return bool(rest) and first == self.spoken(column).casefold() and self._stands_alone(value)

    def _stands_alone(self, value: str) -> bool:
        letters = sum(character.isalpha() for character in value)
        is_word = (
            letters >= 2 + (not value[:1].isalpha()) and value.lower() not in _MEANINGLESS_ALONE
        )
        return is_word and self._label_uses[value] <= 1

    @cached_property
    def _banded(self) -> set[str]:
        return {each.column for each in self.audit.data.groups if each.edges is not None}


def _isolated(text: str) -> str:
    """Keeps a right-to-left name from reordering the figures beside it."""
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return f"\u2068{text}\u2069"
    return text
