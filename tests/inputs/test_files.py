import datetime
import gzip
import hashlib
import json
import os
import subprocess
import sys
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from report_gen import DataError, SettingsError
from report_gen.inputs import limits

CLEAN = "g,p,y\nLima,0.25,1\nJunín,0.75,0\nLima,0.5,0\n"
FRAME = pd.DataFrame({"g": ["Lima", "Junín", "Lima"], "p": [0.25, 0.75, 0.5], "y": [1, 0, 0]})
CELLS = [list(FRAME), *FRAME.to_numpy().tolist()]


def assert_clean(loaded):
    rows, (group,) = loaded.rows, loaded.rows.groups
    assert [group.labels[code] for code in group.codes] == ["Lima", "Junín", "Lima"]
    assert rows.score.tolist() == [0.25, 0.75, 0.5]
    assert rows.outcome.positive.tolist() == [1, 0, 0]
    assert (loaded.ledger.rows_read, loaded.ledger.left_out) == (3, ())


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def open_document(path, rows):
    """A cell is a value, its attributes, or None where a merged cell covers it."""
    book, sheet = OpenDocumentSpreadsheet(), Table(name="cases")
    for cells in rows:
        sheet.addElement(row := TableRow())
        for cell in cells:
            if isinstance(cell, str):
                cell = {"valuetype": "string", "stringvalue": cell}
            elif isinstance(cell, int | float):
                cell = {"valuetype": "float", "value": cell}
            row.addElement(CoveredTableCell() if cell is None else TableCell(**cell))
    book.spreadsheet.addElement(sheet)
    book.save(path)
    return path


SAVED = {
    "semicolon": CLEAN.replace(",", ";"),
    "tab": CLEAN.replace(",", "\t"),
    "bar": CLEAN.replace(",", "|"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "quoted line breaks": 'g,p,y,"a\nnote"\nLima,0.25,1,"x\n,y"\nJunín,0.75,0,\nLima,0.5,0,""""\n',
    "titles": 'Sales; by "city"\n\nExported,2026-01-01\n\n' + CLEAN,
    "titles, crlf": ("Sales\n\n\n" + CLEAN).replace("\n", "\r\n"),
    "title of two lines": '"Sales\nby city",,\n,,\n' + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("1\n", "1\n\n,,\n") + ",,\n\n",
    "rows of spaces": CLEAN.replace("1\n", "1\n   \n") + " , , \n",
    "empty trailing columns": CLEAN.replace("\n", ",,\n"),
    "separator after the header alone": CLEAN.replace("y\n", "y,\n"),
    "separator after the rows alone": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "spaces after separators": CLEAN.replace(",", ", "),
    "spaces before quotes": 'p, g, y\n0.25, "Lima", 1\n0.75, "Junín", 0\n0.5, "Lima", 0\n',
    "header spelt otherwise": CLEAN.replace("g,p,y", " G , P ,Y"),
    "another column twice": "x,x,g,p,y\n1,1,Lima,0.25,1\n1,1,Junín,0.75,0\n1,1,Lima,0.5,0\n",
    "padded with nul": CLEAN.replace("Junín", "Junín\0"),
    "json lines": FRAME.to_json(orient="records", lines=True) + "\n",
    "json array": FRAME.to_json(orient="records", indent=2),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_saved(read, way):
    assert_clean(read(SAVED[way], groups="g"))


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls", "parquet"])
def test_other_formats(read, tmp_path, suffix):
    path = tmp_path / f"cases.{suffix}"
    if suffix == "parquet":
        FRAME.to_parquet(path)
    elif suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("cases")
        for (row, column), value in np.ndenumerate(np.array(CELLS, object)):
            sheet.write(row, column, value)
        book.save(path)
    else:
        FRAME.to_excel(path, index=False, startrow=2, startcol=1)
    loaded = read(path, groups="g")
    assert_clean(loaded)
    assert loaded.ledger.source == path.name
    assert loaded.ledger.fingerprint == hashlib.sha256(path.read_bytes()).hexdigest()


FRAMES = {
    "pandas": FRAME,
    "repeated index": FRAME.set_axis([7, 7, 2]),
    "group in the index": FRAME.set_index("g"),
    "categories": FRAME.astype({"g": pd.CategoricalDtype(["unused", "Lima", "Junín"]), "y": bool}),
    "nullable": FRAME.convert_dtypes(),
    "objects": FRAME.astype(object).assign(y=[1, "no", False]),
    "sparse": FRAME.astype({"y": pd.SparseDtype(int, 0)}),
    "polars": pl.from_pandas(FRAME),
    "polars categories": pl.from_pandas(FRAME).cast({"g": pl.Categorical, "p": pl.Decimal(4, 2)}),
    "polars lazy": pl.from_pandas(FRAME).lazy(),
    "arrow": pa.concat_tables([pa.table(FRAME).slice(0, 1), pa.table(FRAME).slice(1)]),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames(read, kind):
    loaded = read(FRAMES[kind], groups="g")
    assert_clean(loaded)
    assert loaded.ledger.fingerprint == read(FRAME, groups="g").ledger.fingerprint


def test_a_folder_of_parquet_parts(read, tmp_path):
    FRAME.to_parquet(tmp_path / "parts", partition_cols=["g"])
    assert read(tmp_path / "parts", groups="g").rows.groups[0].labels == ("Junín", "Lima")


def test_a_pipe(read, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CLEAN.encode()]).start()
    assert_clean(read(pipe, groups="g"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_not_guessed(read, refused, encoding):
    with refused(DataError, "cases.csv", "--encoding"):
        read(CLEAN.encode(encoding), groups="g")
    assert_clean(read(CLEAN.encode(encoding), groups="g", encoding=encoding))


def test_utf_16_without_a_mark_is_named_though_it_passes_for_utf_8(read, refused):
    with refused(DataError, "--encoding utf-16"):
        read("p,y\n0.5,1\n0.5,0\n".encode("utf-16-le"))


def test_a_utf_8_mark_holds_whatever_encoding_the_other_files_have(read):
    assert_clean(read(CLEAN.encode("utf-8-sig"), groups="g", encoding="cp1252"))


def test_a_stray_byte_far_down(read, refused):
    with refused(DataError, "--encoding"):
        read(("g,p,y\n" + "Lima,0.25,1\n" * 100_000 + "Junín,0.5,0\n").encode("cp1252"), groups="g")


@pytest.mark.parametrize(
    ("table", "parts"),
    [
        ("", ["is empty"]),
        ("\n \n", ["no table"]),
        ("g,p,y\n", ["no rows"]),
        ("g,p,y", ["no rows"]),
        ("g,p,y\n,,\n", ["no rows"]),
        ("p,y,p\n0.5,1,0.5\n", ["'p' more than once", "columns 1 and 3"]),
        ("Title\n\n" + CLEAN + "Lima,0.5\n", ["line 7", "2 cells", "header 3"]),
        (CLEAN + "Lima, Peru,0.5,1\n", ["line 5", "4 cells", "quotes"]),
        ('p,y,g\n0.5,1,a\n0.5,0,"b\n0.5,1,c\n', ["line 3", "quotation mark"]),
        ('p,y,g\n0.5,1,a\n0.5,0,"b\n0.5,1,c\n0.5,1,"d\n', ["line 3", "quotation mark"]),
        (gzip.compress(CLEAN.encode() * 99)[:-20], ["cut off"]),
        (FRAME.to_parquet()[:-20], ["cut off"]),
        (b"PK\x03\x04 and no more", ["workbook"]),
        ('{"p": 0.5, "y": 1}\n{"p": 0.5, "y"', ["line 2", "cut off"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_broken_files(read, refused, table, parts):
    with refused(DataError, "cases.csv", *parts):
        read(table)


def test_an_inch_mark_is_text(read):
    assert read('g,p,y\n5" disk,0.5,1\nb,0.5,0\n', groups="g").rows.groups[0].labels[0] == '5" disk'


def test_quotes_inside_a_line_lose_no_row(read):
    assert len(read('g,p,y\n"Big" shop,0.5,1\nb,0.5,0\n\n', groups="g").rows) == 2


def test_a_row_with_only_other_columns_filled_is_counted(read):
    ledger = read(CLEAN + "Lima,,\n,,\n").ledger
    assert (ledger.rows_read, ledger.left_out[0].reason) == (4, "blank-outcome")


def test_a_missing_column_lists_the_nearest(read, refused):
    with refused(SettingsError, "'ciuda' (--group)", "'ciudad', 'p', 'y'", "is 'ciudad'"):
        read(CLEAN.replace("g,", "ciudad,"), groups="ciuda")
    with refused(SettingsError, "likeliest for --score is 'p'"):
        read("Title\n" + CLEAN, score="estimate")


def test_a_missing_file_or_unknown_encoding(read, refused, tmp_path):
    with refused(SettingsError, "absent.csv"):
        read(tmp_path / "absent.csv")
    with refused(SettingsError, "--encoding ansi-ish"):
        read(CLEAN, encoding="ansi-ish")


def test_the_sheet_is_the_one_with_the_columns(read, refused, tmp_path):
    path = tmp_path / "cases.xlsx"
    workbook(path, notes=[["Read me"]] * 9, cases=[["Title"], *CELLS], blank=[])
    assert_clean(read(path, groups="g"))
    workbook(path, March=CELLS[:3], April=CELLS)
    with refused(SettingsError, "'March', 'April'", "--sheet"):
        read(path)
    with refused(SettingsError, "no sheet 'May'"):
        read(path, sheet="May")
    assert_clean(read(path, groups="g", sheet="april"))


def test_workbook_cells_keep_their_meaning(read, refused, tmp_path):
    path, day = tmp_path / "cases.xlsx", datetime.datetime(2026, 3, 4, 23, 30)
    rows = [["g", "p", "y", "d"], [7, 1.234, True, day], [None, 2.5, False, "2026-03-05"]]
    book = workbook(path, cases=[*rows, ["007", "3,5", "no", day.date()]])
    book["cases"].merge_cells("A2:A3")
    book.save(path)
    loaded = read(path, groups="g", date="d")
    (group,) = loaded.rows.groups
    assert [group.labels[code] for code in group.codes] == ["7", "7", "007"]
    assert loaded.rows.score.tolist() == [1.234, 2.5, 3.5]
    assert (loaded.ledger.first_day.day, loaded.ledger.last_day.day) == (4, 5)
    workbook(path, cases=[*rows, [], [1, "high", 1]])
    with refused(DataError, "sheet 'cases', row 5", "'high'"):
        read(path)


@pytest.mark.parametrize("writer", ["xlsxwriter", "openpyxl", "odf"])
def test_formulas_that_were_never_calculated(read, refused, tmp_path, writer):
    path, formula = tmp_path / "cases.xlsx", '=IF(B2>0.5,"high","low")'
    if writer == "odf":
        open_document(path, [CELLS[0], *([{"formula": formula}, *row[1:]] for row in CELLS[1:])])
    else:
        with pd.ExcelWriter(path, engine=writer) as book:
            FRAME[["g"]].to_excel(book, sheet_name="notes")
            FRAME.assign(g=formula).to_excel(book, sheet_name="cases", index=False)
    with refused(DataError, "column 'g'", "row 2", "never calculated"):
        read(path, groups="g")
    assert read(path).rows.score.tolist() == [0.25, 0.75, 0.5]


def test_formulas_with_their_results(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_formula("B1", "=TODAY()")
        sheet.write_row(1, 0, CELLS[0])
        for (row, column), value in np.ndenumerate(np.array(CELLS[1:], object)):
            sheet.write_formula(row + 2, column, "=Z1", None, value)
    assert_clean(read(path, groups="g"))


def test_merged_cells_of_an_open_document(read, tmp_path):
    merged = {"valuetype": "string", "stringvalue": "Lima", "numberrowsspanned": 2}
    rows = [["Title"], ["p", "g", "y"], [0.1, merged, 1], [0.2, None, 0], [0.3, {}, 0]]
    (group,) = read(open_document(tmp_path / "cases.ods", rows), groups="g").rows.groups
    assert [group.labels[code] for code in group.codes] == ["Lima", "Lima", ""]


def test_json_keys_may_be_missing_or_of_mixed_kinds(read):
    records = [
        {"p": 0.5, "y": 1},
        {"g": 7, "p": "0.25", "y": False},
        {"g": "x", "p": np.nan, "y": 1},
    ]
    loaded = read("\n".join(map(json.dumps, records)), groups="g")
    assert loaded.rows.score.tolist() == [0.5, 0.25]
    assert loaded.rows.groups[0].labels == ("7", "x", "")


def test_limits_on_what_unpacks(read, refused, tmp_path, monkeypatch):
    path = tmp_path / "cases.xlsx"
    book = workbook(path, cases=CELLS)
    book["cases"]["XFD1048576"] = "stray"
    book.save(path)
    with refused(DataError, "30,000,000 cells"):
        read(path)
    with zipfile.ZipFile(path, "w") as archive:
        cell = '<table:table-cell table:number-columns-repeated="999" office:value-type="float"/>'
        row = f'<table:table-row table:number-rows-repeated="90000">{cell}</table:table-row>'
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    with refused(DataError, "30,000,000 cells"):
        read(path)
    monkeypatch.setattr(limits, "UNPACKED_TEXT_BYTES", 1000)
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    for table in (path, gzip.compress((CLEAN + "a,0.5,1\n" * 200).encode())):
        with refused(DataError, "unpacks to more than"):
            read(table)


def test_limits_on_rows_and_columns(read, refused, monkeypatch):
    with refused(DataError, "20,002 columns"):
        read("p,y" + ",x" * 20_000 + "\n")
    monkeypatch.setattr(limits, "ROWS", 2)
    monkeypatch.setattr(limits, "JSON_CELLS", 8)
    for table in (CLEAN, FRAME.to_parquet(), SAVED["json lines"]):
        with refused(DataError, "more than the limit"):
            read(table)


def test_a_scored_file_is_read_without_pandas(tmp_path):
    frame = pd.DataFrame({"y": [1, 0, 1, None] * 9, "p": np.linspace(0, 1, 36, dtype="f4")})
    frame = frame.assign(n=range(36), g="a", c=["x", None] * 18, d=pd.Timestamp("2026-03-14 10:00"))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    script = """if True:
        import sys
        from report_gen import inputs, settings
        options = dict(outcome="y", score="p", groups=("g", "n"), ids=("n", "g"), cluster="c",
                       count="n", date="d", period="2026-03", search=("p",), prediction="y")
        for name in ("a.parquet", "a.csv"):
            inputs.load(name, settings.Settings(**options))
        sys.exit("pandas" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("options", "one", "other"),
    [
        ({"cluster": "x"}, [1, 2, 3, 4], [1, 1, 2, 2]),
        ({"search": "x"}, [1.5, 2, 3, 4], [1.5, 2, 3, 5]),
        ({"search": "x"}, list("abab"), list("acac")),
        ({"date": "x"}, ["2026-01-05"] * 4, ["2026-02-05"] * 4),
        ({"features": ["x"]}, [1, 2, 3, 4], [1, 2, 3, 5]),
        ({"features": ["x"]}, [[1], [2], "a", None], [[1], [3], "a", None]),
    ],
)
def test_the_fingerprint_of_a_frame_covers_every_audited_column(read, options, one, other):
    first, again, changed = (
        read(pd.DataFrame({"y": [0, 1, 0, 1], "p": 0.5, "x": x}), **options).ledger.fingerprint
        for x in (one, one, other)
    )
    assert first == again != changed


def test_a_stray_line_above_json_lines_is_named(read, refused, tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text('# exported on Monday\n{"y": 1, "p": 0.5}\n{"y": 0, "p": 0.5}\n')
    with refused(DataError, "line 1: not valid JSON"):
        read(path)
