import csv
import io

import pyarrow as pa
import pytest

from report_gen.publish.tables import encode


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_written_in_parts_reads_back_whole(encoding):
    rows = [[str(number), "plain"] for number in range(70_000)] + [["last", 'a "b";\nc']]
    table = pa.table(list(zip(*rows, strict=True)), names=["case", "note"])
    text = b"".join(encode([table], ".csv", ";", encoding, "\r\n")).decode(encoding)
    assert list(csv.reader(io.StringIO(text, newline=""), delimiter=";")) == [
        ["case", "note"],
        *rows,
    ]
