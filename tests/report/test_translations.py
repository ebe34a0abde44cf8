import datetime
import io
import re
import string

import openpyxl
import pytest
from babel.messages.pofile import read_po
from msgspec.structs import replace

import report_gen
from report_gen import report
from report_gen.pipeline.commands.demo import demo_sources
from report_gen.pipeline.restyle import restyled
from report_gen.report.document import compose
from report_gen.report.words.language import Words
from report_gen.report.writers.sheets import sheets
from report_gen.settings import Noun, Nouns, Settings
from scripts import update_translations
from tests.support import SALES, SALES_OPTIONS, pdf_pages, text_of

CATALOGUES = sorted(update_translations.CATALOGUES.glob("*.po"))
NOUN = re.compile(r"(case|positive|negative|noun|yes|false_alarm|acted)(e?s|_\w+)?", re.IGNORECASE)
FEMININE = {
    "cases": {"many": "visitas", "one": "visita", "feminine": True},
    "positives": {"many": "compradoras", "one": "compradora", "feminine": True},
    "negatives": {"many": "curiosas", "one": "curiosa", "feminine": True},
}
APPROVAL = {
    "require": [
        {"metric": "auc", "at_least": 0.6},
        {"metric": "recall", "at_least": 0.6, "each": "segment"},
    ],
    "waive": [
        {"rule": "auc", "reason": "Piloto", "by": "Riesgos", "expires": datetime.date(2999, 1, 1)}
    ],
}


def entries(path):
    with path.open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def fields(text):
    return [field[1:] for field in string.Formatter().parse(text) if field[1] is not None]


def shown(text):
    """A noun may change its number or its capital."""
    names = (name for name, choices, _ in fields(text) if not choices)
    return {noun[1].lower() if (noun := NOUN.fullmatch(name)) else name for name in names}


def spanish(language="es", **nouns):
    return Words(Settings(language=language, nouns=Nouns(**nouns)))


@pytest.fixture(scope="module")
def source():
    return update_translations.messages()


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
class TestEachCatalogue:
    def test_it_translates_every_message_and_no_other(self, path, source):
        messages = entries(path)
        assert {m.id for m in messages} == set(source), "Run scripts/update_translations.py"
        assert [m.id for m in messages if m.fuzzy or not all(forms(m.string))] == []

    def test_it_shows_the_same_placeholders(self, path):
        for message in entries(path):
            english = shown(forms(message.id)[-1])
            for form, text in enumerate(forms(message.string)):
                in_words = {"n"} if message.pluralizable and form == 0 else set()
                assert shown(text) | in_words == english | in_words, text

    def test_a_selector_has_a_noun_and_two_forms(self, path):
        for text in (text for message in entries(path) for text in forms(message.string)):
            for name, choices, conversion in fields(text):
                assert conversion is None, text
                if choices:
                    assert NOUN.fullmatch(name) and re.fullmatch(r"[^|{]+\|[^|{]+", choices), text


def test_a_singular_has_one_meaning(source):
    singulars = [forms(message)[0] for message in source]
    assert len(singulars) == len(set(singulars))


@pytest.mark.parametrize("call", ["w.say(text)", 'w.say(f"{a}")', 'w.say_n("one", many, 2)'])
def test_a_message_that_is_not_a_literal_is_refused(tmp_path, call):
    (tmp_path / "section.py").write_text(f"\n{call}")
    with pytest.raises(ValueError, match=r"section\.py, line 2"):
        update_translations.messages(tmp_path)


def test_updating_adds_new_messages_drops_dead_ones_and_keeps_the_rest(tmp_path):
    path = tmp_path / "pl.po"
    first = [("{n} row", "{n} rows"), "Kept", "Dead"]
    assert update_translations.update(path, first) == 3
    assert "msgstr[2]" in path.read_text()
    text = path.read_text().replace('"Kept"\nmsgstr ""', '"Kept"\nmsgstr "Zachowane"')
    path.write_text(re.sub(r'(msgstr\[\d\]) ""', r'\1 "{n} w."', text))
    assert update_translations.update(path, first) == 1

    assert update_translations.update(path, [("{n} row", "{n} lines"), "Kept", "New"]) == 2
    plural, *rest = entries(path)
    assert plural.fuzzy
    assert {message.id: message.string for message in rest} == {"Kept": "Zachowane", "New": ""}


def test_no_spanish_word_beside_a_noun_is_fixed_in_its_gender():
    before = r"\b(el|al|del|la|[Ll][oa]s|una?|solo|(un|est|otr|poc|tod|mism|tant|nuev)[oa]s) "
    noun = r"(\{\w+\} )?\{(?i:case|positive|negative|noun)s?\}"
    after = r" (son )?(\w+[ai]d[oa]s?|(nuev|mism|antigu)[oa]s?)\b"
    fixed = re.compile(f"(?!solo {{n}}|del {{n}}){before}{noun}|{noun}{after}")
    messages = entries(update_translations.CATALOGUES / "es.po")
    assert [text for m in messages for text in forms(m.string) if fixed.search(text)] == []


def test_spanish_agrees_with_feminine_nouns():
    result = report_gen.audit(SALES, **SALES_OPTIONS, language="es", nouns=FEMININE)
    text = text_of(result)
    for phrase in ("estas visitas", "Compradoras detectadas", "De las curiosas, las que"):
        assert phrase in text
    assert "una compradora y una curiosa" in text
    assert not re.search(r"(?i)\b(el|un|los|unos|estos|pocos) (visita|compradora|curiosa)", text)


def test_long_nouns_are_not_split_in_table_heads():
    nouns = {"cases": "transacciones", "positives": "incumplimientos"}
    result = report_gen.audit(SALES, **SALES_OPTIONS, language="es", nouns=nouns, short=True)
    text = " ".join(pdf_pages(report.render(result.audit, "pdf")))
    found = set(re.findall(r"\b(?:Transa|Incump)\w*", text))
    assert found == {"Transacciones", "Incumplimientos"}


@pytest.mark.parametrize(
    ("plural", "article"),
    [
        *((noun, "Las") for noun in ("visitas", "solicitudes", "operaciones", "entrevistas")),
        *((noun, "Las") for noun in ("no compradoras", "ventas a crédito", "mujeres")),
        *((noun, "Los") for noun in ("clientes", "días", "turistas", "camiones", "no pagos")),
        *((noun, "Los") for noun in ("problemas", "pedidos de ventas")),
    ],
)
def test_a_bare_plural_has_the_gender_of_its_ending(plural, article):
    w = spanish(cases=plural)
    assert w.say("{cases:Los|Las} {cases}") == f"{article} {plural}"
    assert w.say("{case:un|una} {case}") == "un caso"


def test_a_stated_gender_wins():
    assert spanish(cases=Noun("redes", feminine=True)).say("few") == "pocas"
    assert spanish(cases=Noun("guardas")).say("few") == "pocos"


@pytest.mark.parametrize(
    ("language", "number", "percent", "month"),
    [("es", "12.345,6", "95\u00a0%", "septiembre"), ("es_PE", "12,345.6", "95%", "setiembre")],
)
def test_numbers_and_dates_follow_the_locale(language, number, percent, month):
    w = spanish(language)
    assert w.number(12345.6, 1) == number
    assert w.percent(0.95) == percent
    assert w.with_currency("5", "PEN").split() == (
        ["5", "PEN"] if language == "es" else ["PEN", "5"]
    )
    assert percent in w.say("“Low” and “high” bound the likely range (about 95%).")
    assert w.day(datetime.date(2026, 9, 3)) == f"3 de {month} de 2026"
    assert w.month("2026-09") == f"{month} de 2026"
    rows = [w.say_n("{n} row", "{n} rows", n) for n in (1, 10**6)]
    assert rows == ["1 fila", f"{w.number(10**6)} filas"]


@pytest.mark.parametrize(
    ("items", "either", "expected"),
    [
        (["Lima"], False, "Lima"),
        (["Lima", "Cusco", "Piura"], False, "Lima, Cusco y Piura"),
        (["Lima", "Ica"], False, "Lima e Ica"),
        (["edad", "“hijos”"], False, "edad e “hijos”"),
        (["agua", "hielo"], False, "agua y hielo"),
        (["canal", "horario"], True, "canal u horario"),
        (["canal", "ciudad"], True, "canal o ciudad"),
    ],
)
def test_spanish_lists(items, either, expected):
    assert spanish().listed(items, either=either) == expected


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    sources, options = demo_sources(tmp_path_factory.mktemp("demo"))
    return report_gen.audit(sources.data, **options, **APPROVAL, splits=3).audit


def workbook(audit):
    return openpyxl.load_workbook(io.BytesIO(report.render(audit, "xlsx")), read_only=True)


def written(audit, format):
    if format == "mail":
        subject, body, twin = report.letter(audit, correction=True)
        return " ".join([subject, body, re.sub(r"<[^>]*>", " ", twin)])
    if format == "xlsx":
        book = workbook(audit)
        cells = (cell for sheet in book for row in sheet.values for cell in row)
        text = " ".join([*book.sheetnames, *(cell for cell in cells if isinstance(cell, str))])
        return re.sub(r"\n\(\w+\)", "", text)  # a head ends with its key in audit.json
    if format == "pdf":
        return " ".join(pdf_pages(report.render(audit, "pdf")))
    if format == "md":
        return report.render(audit, "md").decode().replace("\u200b", "")
    page = report.render(audit, "html").decode().partition("<body")[2]
    text = re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", f"<{page}")
    return " ".join([text, *re.findall(r'alt="([^"]*)"', page)])


def vocabulary(text):
    """Without formulas, commands, codes and file names, which are the same in any language."""
    text = re.sub(r"(?s)SQL.*?\[@\[score\]\]\){4,}", " ", text)
    text = re.sub(r"(?s)Configuración.*?Elaborado|\w+([-_.]\w+)+", " ", text)
    return set(re.findall(r"\b[^\W\d]{2,}\b", text.lower()))


@pytest.mark.parametrize("format", ["html", "pdf", "xlsx", "md", "mail"])
def test_no_english_is_left_in_the_demo(demo, format):
    audit, _ = restyled(demo, {"language": "es_PE"})
    messages = entries(update_translations.CATALOGUES / "es.po")
    ours = (re.sub(r"\{\w+:?", " ", text) for m in messages for text in forms(m.string))
    data = [label for column in demo.data.groups for label in column.labels]
    data += [c.equals or "" for spot in demo.search.spots for c in spot.conditions]
    data += [spelling for merge in demo.data.merges for spelling in merge.spellings]
    data += [demo.settings.outcome, demo.data.positive]
    data += [remedy.key for remedy in demo.remedies]
    names = (
        "AUC KS Gini PEN Piloto Riesgos ene. feb. mar. abr. may. jun. jul. ago. set. oct. nov. dic."
    )
    allowed = vocabulary(" ".join([*ours, *data, names]))
    english = vocabulary(written(demo, "html" if format == "pdf" else format))
    found = vocabulary(written(audit, format))
    assert "modelo" in found
    assert found & english - allowed == set()


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_sheet_names_are_distinct_and_whole(demo, path):
    audit = replace(demo, settings=replace(demo.settings, language=path.stem))
    names = [sheet.name.lower() for sheet in sheets(compose(audit))]
    assert len(set(names)) == len(names) > 10
    assert max(map(len, names)) <= 31
