"""Fuzzes the parsers: what was written is read back or refused, and damage raises nothing else.

The tests run the first seeds. For a long run, capped in memory and in time for each input:

    python -m tests.inputs.test_fuzz {delimited,numbers,dates,spellings} CPU_SECONDS [FIRST_SEED]
"""

import csv
import datetime
import io
import math
import sys
import time
import traceback
import unicodedata
from collections import Counter
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest

from report_gen import DataError, SettingsError, inputs
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.numbers import read_numbers
from report_gen.inputs.parse.text import fold, tidy
from report_gen.inputs.sources import File, open_source
from report_gen.settings import Settings

PIECES = [
    *"0123456789.,;|\t\r\n\"' -+/:%$€()eETZ\0\x0b\x1c\x1f\x85\xa0\xad\u2028\u202f\ufeff",
    *"²½٣９．，％−–年月日ßİǅﬁ\u0301¨´😀\\",
    *["NA", "nan", "inf", "1e999", "mar", "dic", "00", "000", "\r\n", '""', ', "', "9" * 30],
]
LONG = ["9" * 5000, " " * 5000, "1," * 2500, "a\u0301" * 2500, '"' * 5001]
WORDS = ["Lima", "Junín", "São Paulo", "東京", "a, b", "x;y", 'the "big" one', "two\nlines", "5|6"]


def damaged(random, text):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(text))
        piece = random.choice(LONG if random.random() < 0.02 else [*PIECES, *[""] * 15])
        text = text[:start] + piece + text[start + random.choice([0, 0, 1, 1, 3]) :]
    return text


def some_damaged(random, texts):
    share = random.choice([0.1, 1])
    return [damaged(random, text) if random.random() < share else text for text in texts]


def unless_refused(read, *arguments):
    """None for a refusal, which must be one short line."""
    try:
        return read(*arguments)
    except (DataError, SettingsError) as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 3000, str(error)[:300]
        return None


def cells(texts):
    return Cells("x", pa.chunked_array([texts], pa.string()), "a.csv", lambda row: f"line {row}")


def columns_of(data):
    """Arrow reads the table, and Python's reader finds the lines: they must agree."""
    source = open_source(File(Path("a.csv"), data), Settings(), {"g", "p", "y"})
    read = source.read(range(len(source.header)))
    quick = [[cell or "" for cell in column.to_pylist()] for column in read]
    assert quick == [column.to_pylist() for column in source.sample(10**6)], data
    return dict(zip(source.header, quick, strict=True))


def delimited(random):
    size, end = random.randint(1, 6), random.choice(["\n", "\r\n", "\r"])
    table = {
        "g": random.choices(WORDS, k=size),
        "p": random.choices(["0.5", "0,25", ""], k=size),
        "y": random.choices("01", k=size),
    }
    names, stream = random.sample(list(table), 3), io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(stream, delimiter=random.choice(",;\t|"), quoting=quoting)
    titles = random.choice([[], [], [["Sales"]], [[random.choice(WORDS), "2026"], []]])
    writer.writerows([*titles, names, *zip(*(table[name] for name in names), strict=True)])
    text = random.choice(["", "\ufeff"]) + stream.getvalue().replace("\r\n", end)
    assert columns_of(text.encode()) == table, text
    data = damaged(random, text).encode()
    unless_refused(columns_of, data[: random.choice([None, None, random.randint(0, len(data))])])


def numbers(random):
    places, mark, scale = random.randint(0, 4), random.choice(".,"), 10 ** random.randint(0, 7)
    values = [round(random.uniform(-scale, scale), places) for _ in range(random.randint(1, 5))]
    apart = random.choice(["", " ", "\xa0", "\u202f", "'", "," if mark == "." else "."])
    form = random.choice(["{}", "{}", " {} ", "${}", "{} €", "'{}"])
    marks = str.maketrans({",": apart, ".": mark, "-": random.choice("-−")})
    texts = [form.format(f"{value:,.{places}f}".translate(marks)) for value in values]
    assert read_numbers(cells(texts), Settings(decimal=mark)).tolist() == values, texts
    read = unless_refused(read_numbers, cells(texts), Settings())
    assert read is None or read.tolist() == values, texts

    texts = some_damaged(random, texts)
    read = unless_refused(read_numbers, cells(texts), Settings(decimal=random.choice([None, mark])))
    for text, value in zip(texts, [] if read is None else read, strict=False):
        assert not math.isinf(value), texts
        digits = "".join(filter(str.isdecimal, text))
        if math.isnan(value):
            assert not digits, texts
        elif "e" not in text.lower() and len(digits) < 15:  # no digit is lost, or made up
            shown = f"{abs(value):.14e}".partition("e")[0].replace(".", "")
            assert shown.strip("0") == str(int(digits or 0)).strip("0"), texts


def dates(random):
    order, mark = random.choice(["dmy", "mdy", "ymd"]), random.choice(["-", "/", ".", " ", ""])
    codes = {"d": "%d", "m": random.choice(["%m", "%m", "%b"]), "y": random.choice(["%y", "%Y"])}
    pattern = mark.join(codes[part] for part in order)
    last = datetime.date(2026, 12, 31) - datetime.timedelta(random.choice([0, 30, 400, 10_000]))
    span = random.choice([1, 28, 365, 4000])
    days = [last - datetime.timedelta(random.randrange(span)) for _ in range(random.randint(1, 9))]
    hour = random.choice(["", "", " 23:59", "T00:00:00Z", " 1:05 PM", " 10:00:00.5+01:00"])
    texts = [day.strftime(pattern) + hour for day in days]
    assert read_days(cells(texts), Settings(date_format=pattern)).tolist() == days, texts
    read = unless_refused(read_days, cells(texts), Settings())
    # `Nov2025` is how SAS writes a month.
    assert read is None or read.tolist() == days or pattern == "%b%d%y", texts

    pattern = random.choice([None, None, pattern, damaged(random, pattern)])
    unless_refused(read_days, cells(some_damaged(random, texts)), Settings(date_format=pattern))


def spellings(random):
    label = damaged(random, random.choice(WORDS))
    assert fold(fold(label)) == fold(label) and tidy(tidy(label)) == tidy(label), label
    for variant in (f" {label}\xa0", unicodedata.normalize("NFD", label), tidy(label)):
        assert fold(variant) == fold(label), label

    groups = some_damaged(random, random.choices([*WORDS, "7", "1.5", label], k=8)) * 5
    yes, no = random.choice([("1", "0"), ("Sí", "no"), ("TRUE", "false"), ("1.0", "0,0")])
    outcomes = [random.choice([yes, damaged(random, yes)]), *[no, yes] * 19, no]
    table = pa.table({"g": groups, "y": outcomes, "p": [0.5] * 40})
    options = Settings(outcome="y", score="p", groups=("g",), exact_labels=random.random() < 0.2)
    if loaded := unless_refused(inputs.load, table, options):
        (column,) = loaded.rows.groups
        assert len(set(column.labels)) == len(column.labels), groups
        assert loaded.rows.outcome.positive[-39:].tolist() == [*[False, True] * 19, False], outcomes


TARGETS = {target.__name__: target for target in (delimited, numbers, dates, spellings)}


@pytest.mark.parametrize("name", TARGETS)
def test_only_clear_refusals(name):
    for seed in range(250):
        TARGETS[name](Random(seed))


def main(name, seconds, first="0"):
    import resource
    import signal

    def too_slow(*_):
        raise TimeoutError

    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    signal.signal(signal.SIGPROF, too_slow)
    seed, failures = int(first), Counter()
    while time.process_time() < float(seconds):
        signal.setitimer(signal.ITIMER_PROF, 3)
        try:
            TARGETS[name](Random(seed))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            failures[kind := f"{Path(place.filename).name}:{place.lineno}"] += 1
            if failures[kind] <= 5:
                print(f"seed {seed}, {kind}: {error!r:.300}")
        seed += 1
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {seed - int(first):,} seeds, {failures.total()} failures", dict(failures) or "")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
