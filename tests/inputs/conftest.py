import pytest

from report_gen import inputs
from report_gen.settings import load_settings


@pytest.fixture
def read(tmp_path):
    """Loads text, bytes, a path or a frame whose outcome is `y` and whose score is `p`."""

    def read(table, *, role="data", known=(), features=(), text_features=(), day=None, **options):
        if isinstance(table, str | bytes):
            path = tmp_path / "cases.csv"
            path.write_bytes(table.encode() if isinstance(table, str) else table)
            table = path
        settings = load_settings({"outcome": "y", "score": "p", **options})
        return inputs.load(
            table,
            settings,
            role=role,
            known=known,
            features=features,
            text_features=text_features,
            day=day,
        )

    return read


@pytest.fixture
def column(read):
    """Loads a file with the given columns. Unless given, `y` alternates and `p` is 0.5."""

    def column(*, options=None, **columns):
        size = len(next(iter(columns.values())))
        columns = {"y": [row % 2 for row in range(size)], "p": [0.5] * size, **columns}
        rows = [columns, *zip(*columns.values(), strict=True)]
        text = "".join(";".join(map(str, row)) + "\n" for row in rows)
        return read(text, **(options or {}))

    return column


@pytest.fixture
def refused():
    def refused(error, *parts):
        def has_parts(raised):
            return all(part in str(raised) for part in parts)

        return pytest.raises(error, check=has_parts)

    return refused
