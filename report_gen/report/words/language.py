"""Sentences, numbers and dates in the report's language, with the user's own nouns."""

import datetime
import gettext
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError, dates, lists, numbers
from msgspec.structs import replace

from report_gen.declarations.history import ANSWERS
from report_gen.declarations.kinds import Message, Task
from report_gen.errors import SettingsError
from report_gen.report.words.names import capitalised, plain, shortened, spoken
from report_gen.resources import ASSETS
from report_gen.results.period import Period
from report_gen.settings import Noun, Nouns, Settings, Translation

__all__ = ["NO_WORDS", "YES_WORDS", "Words", "capitalised", "plain"]

YES_WORDS = frozenset({"1", "1.0", "true", "t", "yes", "y", "si", "sí", "s", "verdadero"})
NO_WORDS = frozenset({"0", "0.0", "false", "no", "none", "falso", "ninguno"})
_COUNTED = re.compile(r"(\{(\w+)\} (?:more )?\{(?:case|positive|negative|yes|false_alarm))e?s\}")
_FEMININE_IN_SPANISH = re.compile(
    r"""(no[ -])?
    (?!(días|mapas|problemas|sistemas|programas|temas|síntomas|\w{3,}istas)\b(?<!entrevistas))
    (\w*(as|[csx]iones|dades|tudes)|mujeres|madres|órdenes|imágenes|reuniones|opiniones)\b
    """,
    re.VERBOSE,
)
_SCORE_IS = {
    "a score": {"regression": "an estimate", "multiclass": "a probability"},
    "scores": {"regression": "estimates", "multiclass": "probabilities"},
    "score": {"regression": "estimate", "multiclass": "probability"},
    "puntuaciones": {"regression": "estimaciones", "multiclass": "probabilidades"},
    "puntuación": {"regression": "estimación", "multiclass": "probabilidad"},
}
"""What the report of another task calls the score. In each language they have the same gender."""
_SCORE = re.compile(
    rf"(?<![-{{])(?<!Brier )(?<!\bit )\b({'|'.join(_SCORE_IS)})\b(?! test| de Brier)", re.IGNORECASE
)


@dataclass(frozen=True)
class GenderedNoun:
    """A noun in a message. A translation picks by its gender with `{positives:los|las}`."""

    text: str
    feminine: bool = False

    def __format__(self, choices: str) -> str:
        return choices.split("|")[self.feminine] if choices else self.text


class Words:
    """`say` and `say_n` translate a message and fill it in.

    Any message may use the nouns {case}, {positive}, {negative}, {yes} and {false_alarm}, their
    plurals, and each of those capitalised. {acted} is what is done on a yes: "{positives} are
    {acted}". A translation makes it agree with {acted_cases}, {acted_positives} or
    {acted_negatives}. `positive` is the outcome's value, from which missing nouns are built.
    """

    def __init__(
        self, settings: Settings, positive: str | None = None, task: Task = "binary"
    ) -> None:
        self.task = task
        self.language = settings.language.partition("_")[0]
        try:
            self.locale = Locale.parse(settings.language)
        except (UnknownLocaleError, ValueError):
            raise SettingsError(f"There is no locale {settings.language!r}.") from None
        self._messages, self._plural_form = _catalogue(self.language)
        self.own = settings.translations.get(self.language, Translation())
        self.labels = settings.labels | self.own.labels
        self.nouns = self.own.nouns if self.own.nouns != Nouns() else settings.nouns
        self.happened = plain(self.nouns.happened or "")
        self.terms: dict[str, GenderedNoun] = {}
        self._name("case", "cases", self.nouns.cases, Noun(self.say("cases"), self.say("case")))
        self.labels.setdefault(ANSWERS, self.say("predicted class"))
        self.outcome = self._outcome(settings.outcome, positive)
        """What a positive is, by the outcome's column or value. Empty where there is none."""
        positives, negatives = self._by_outcome(positive or "")
        self._name("positive", "positives", self.nouns.positives, positives)
        self._name("negative", "negatives", self.nouns.negatives, negatives)
        self._name("yes", "yeses", self.nouns.yeses, Noun(self.say("yeses"), self.say("yes")))
        wrong, acted = (self.say("false alarms"), self.say("false alarm")), self.say("marked")
        if settings.yes_is == "good":
            wrong, acted = (self.say("wrong picks"), self.say("wrong pick")), self.say("selected")
        neutral = replace(self._bare(wrong[0]), one=wrong[1])
        self._name("false_alarm", "false_alarms", self.nouns.false_alarms, neutral)
        acted = plain(self.nouns.action or acted)
        self.terms["acted"] = GenderedNoun(acted)
        for noun in ("cases", "positives", "negatives"):
            self.terms[f"acted_{noun}"] = GenderedNoun(
                self._agreeing(acted, self.terms[noun].feminine)
            )

    def _name(self, one: str, many: str, own: str | Noun | None, neutral: Noun) -> None:
        """Adds a noun's four terms. The neutral singular stands in where the user gave none."""
        noun = own if isinstance(own, Noun) else self._bare(own) if own else neutral
        singular = noun if noun.one else neutral
        for name, text, form in ((one, singular.one or "", singular), (many, noun.many, noun)):
            self.terms[name] = GenderedNoun(plain(text), form.feminine)
            self.terms[name.capitalize()] = GenderedNoun(capitalised(plain(text)), form.feminine)

    def _outcome(self, column: str | None, positive: str | None) -> str:
        if not (column and positive):
            return ""
        name, value = self.labels.get(column) or spoken(column), plain(positive)
        if value.lower() not in YES_WORDS:
            name = spoken(value) if _is_word(value) else f"{name} = {value}"
        return shortened(plain(name))

    def _by_outcome(self, positive: str) -> tuple[Noun, Noun]:
        """Nouns for the positives and the negatives: cases with “churn”, or “Poor” cases."""
        if not self.outcome:
            positives = Noun(self.say("positives"), self.say("positive"))
            return positives, Noun(self.say("negatives"), self.say("negative"))

        def both(noun: GenderedNoun) -> tuple[str, str]:
            words = {"name": self.outcome, "noun": noun.text}
            if _is_word(plain(positive)):
                return self.say("“{name}” {noun}", **words), self.say(
                    "non-“{name}” {noun}", **words
                )
            return self.say("{noun} with “{name}”", **words), self.say(
                "{noun} without “{name}”", **words
            )

        cases = self.terms["cases"]
        many, one = both(cases), both(self.terms["case"])
        return Noun(many[0], one[0], cases.feminine), Noun(many[1], one[1], cases.feminine)

    def _agreeing(self, participle: str, feminine: bool) -> str:
        """A Spanish participle in the plural, whichever form it was given in."""
        if self.language != "es":
            return participle
        return re.sub(r"^(\w+)[oa]s?\b", r"\1as" if feminine else r"\1os", participle)

    def _bare(self, plural: str) -> Noun:
        feminine = self.language == "es" and _FEMININE_IN_SPANISH.match(plain(plural).lower())
        return Noun(plural, feminine=bool(feminine))

    def _fill(self, message: str, values: dict[str, object]) -> str:
        if "%" in message:  # one catalogue serves Madrid's "95 %" and Lima's "95%"
            message = re.sub(r"(\d+)%", lambda found: self.percent(int(found[1]) / 100), message)
        if self.task != "binary":
            message = _SCORE.sub(self._score_word, message)
        if ones := [name for name, value in values.items() if value in (1, "1")]:  # no "1 cases"
            message = _COUNTED.sub(lambda m: f"{m[1]}}}" if m[2] in ones else m[0], message)
        return message.format(**self.terms | values)

    def _score_word(self, found: re.Match[str]) -> str:
        word = _SCORE_IS[found[0].lower()][self.task]
        return capitalised(word) if found[0][0].isupper() else word

    def say(self, message: str, /, **values: object) -> str:
        return self._fill(self._messages.get(message, (message,))[0], values)

    def translate(self, message: Message) -> str:
        """`say`, for a message that was declared elsewhere."""
        return self._fill(self._messages.get(message, (message,))[0], {})

    def say_n(self, one: str, many: str, n: int, /, **values: object) -> str:
        """Chooses the form for `n`, which the message shows as {n}."""
        forms = self._messages.get(one)
        message = forms[self._plural_form(n)] if forms else one if n == 1 else many
        return self._fill(message, {"n": self.number(n), **values})

    def likely(self, low: str, high: str) -> str:
        """A range for a sentence, from its ends as they are written."""
        return self.say("likely {low} to {high}", low=low, high=high)

    def number(self, value: float, decimals: int = 0, *, signed: bool = False) -> str:
        value = round(value, decimals) or 0  # no "−0"
        text = _formatted(abs(value), decimals, self.locale)
        return ("−" if value < 0 else "+" if signed and value else "") + text

    def share(self, value: float, scale: int = 100, *, signed: bool = False) -> str:
        """A share as a count out of `scale`. It shows as 0 or `scale` only if it is exactly so."""
        count = value * scale
        if abs(value) < 1e-12 or abs(value - 1) < 1e-12:
            return self.number(count, signed=signed)
        for decimals in range(3):
            if round(count, decimals) not in (0, scale):
                return self.number(count, decimals, signed=signed)
        if value > 0.5:
            return ">" + self.number(scale - 0.01, 2)
        return ("<" if value > 0 else ">") + self.number(0.01 if value > 0 else -0.01, 2)

    def score(self, value: float, digits: int = 3) -> str:
        """A score or a cut-off on any scale, to `digits` significant digits or all whole ones."""
        rounded = float(f"{value:.{digits}g}") if abs(value) < 10**digits else round(value)
        if 0 < abs(rounded) < 1e-9:
            mantissa, exponent = repr(rounded).split("e")
            return f"{self._decimal(Decimal(mantissa), '0.#')}e{exponent}".replace("-", "−")
        pattern = "#,##0.00" if 0 < abs(value) < 1 else "#,##0.#"
        return self._decimal(Decimal(repr(rounded)), pattern).replace("-", "−")

    def _decimal(self, value: Decimal, pattern: str) -> str:
        """With every digit that it has."""
        return numbers.format_decimal(value, pattern, self.locale, decimal_quantization=False)

    def percent(self, value: float) -> str:
        return numbers.format_percent(
            round(value, 10) or 0, locale=self.locale, decimal_quantization=False
        ).replace("-", "−")

    def with_currency(self, amount: str, currency: str) -> str:
        leads = self.locale.currency_formats["standard"].pattern.startswith("¤")
        return f"{currency}\u00a0{amount}" if leads else f"{amount}\u00a0{currency}"

    def day(self, day: datetime.date) -> str:
        pattern = "d MMMM y" if str(self.locale) == "en" else "long"
        return dates.format_date(day, pattern, locale=self.locale)

    def month(self, period: str, *, short: bool = False) -> str:
        """`period` is as `2026-12`, `2026-Q4` or `2026`."""
        parsed = Period.parse(period)
        first = parsed.first_day
        if parsed.unit == "year":
            return str(first.year)
        if parsed.unit == "quarter":
            return dates.format_skeleton("yQQQ", first, locale=self.locale)
        return dates.format_skeleton("yMMM" if short else "yMMMM", first, locale=self.locale)

    def listed(self, items: Sequence[str], most: int | None = None, *, either: bool = False) -> str:
        if most is not None and len(items) > most + 1:
            more = self.say_n("{n} more", "{n} more", len(items) - most)
            items = [*items[:most], more]
        if self.language == "es" and len(items) > 1:
            return f"{', '.join(items[:-1])} {_spanish_conjunction(items[-1], either)} {items[-1]}"
        locale = "en_GB" if self.language == "en" else self.locale  # no comma before "and"
        return lists.format_list(items, "or" if either else "standard", locale)


def _is_word(value: str) -> bool:
    """Whether an outcome's value says what happened without its column's name."""
    return value[:2].isalpha() and value.lower() not in YES_WORDS | NO_WORDS


@lru_cache(4096)
def _formatted(value: float, decimals: int, locale: Locale) -> str:
    """Most figures of a report are the same hundred whole numbers, and Babel is slow."""
    return numbers.format_decimal(value, "#,##0" + "." * bool(decimals) + "0" * decimals, locale)


def _spanish_conjunction(following: str, either: bool) -> str:
    """It changes before its own sound ("Lima e Ica", "uno u otro"), which Babel leaves out."""
    if either:
        return "u" if re.match(r"\W*(h?[oó]|8|11\b)", following.lower()) else "o"
    return "e" if re.match(r"\W*h?[ií](?![aeo])", following.lower()) else "y"


@cache
def _catalogue(language: str) -> tuple[dict[str, tuple[str, ...]], Callable[[int], int]]:
    if language == "en":
        return {}, int
    from babel.messages.pofile import read_po

    with (ASSETS / "translations" / f"{language}.po").open("rb") as file:
        catalogue = read_po(file)
    messages = {
        _forms(message.id)[0]: _forms(message.string)
        for message in catalogue
        if message.id and not message.fuzzy and all(_forms(message.string))
    }
    return messages, gettext.c2py(catalogue.plural_expr)


def _forms(text: str | Sequence[str] | None) -> tuple[str, ...]:
    return (text or "",) if text is None or isinstance(text, str) else tuple(text)
