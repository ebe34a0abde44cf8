"""A table in a database, by way of Ibis. The URL is never shown, nor stored."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote

from report_gen.errors import DataError, SettingsError, first_line
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.sources.engine import Engine, require

# One slash is enough, as that is what a `Path` leaves of two.
_URL = re.compile(r"\s*(?:jdbc:)?([a-z][a-z\d]+)(?:\+\w+)?://?(.*)", re.I | re.S)
_WEB = ("http", "https", "ftp", "sftp", "file", "s3", "s3a", "gs", "abfs", "abfss", "hdfs")
_SECRET_KEY = re.compile("pass|pwd|secret|token|key|credential", re.I)


@dataclass(frozen=True)
class Address:
    scheme: str
    rest: str = field(repr=False)

    @classmethod
    def written_as(cls, text: str) -> Self | None:
        match = _URL.fullmatch(text)
        scheme = match[1].lower() if match else ""
        if scheme in _WEB or (not match and "://" in text):
            raise SettingsError("The table must be a file or a database. Download it first.")
        return match and cls(scheme.replace("postgresql", "postgres"), match[2])

    def apart(self) -> tuple[str, dict[str, str]]:
        """The URL without its login, and the login. Ibis would read a + in it as a space."""
        login, _, place = self.rest.rpartition("@")
        if re.search("[/?#]", login):
            # Any reading could send part of the password as the host, or show it as the port.
            raise SettingsError(
                "The database URL can be read in two ways. In its user name, password and "
                "options, write / as %2F, ? as %3F, # as %23 and @ as %40."
            )
        user, _, password = map(unquote, login.partition(":"))
        named = {"user": user, "password": password}
        return f"{self.scheme}://{place}", {key: value for key, value in named.items() if value}

    def hidden_in(self, text: str) -> str:
        url, login = self.apart()
        options = parse_qsl(url.partition("?")[2])
        secrets = [value for key, value in [*login.items(), *options] if _SECRET_KEY.search(key)]
        text = text.replace(url, "the URL")
        for secret in sorted(secrets, key=len, reverse=True):
            for spelling in (secret, quote(secret, safe=""), repr(secret)[1:-1]):
                text = text.replace(spelling, "***")
        return text


class Database(Engine):
    def __init__(self, address: Address, table: str | None) -> None:
        if not table:
            raise SettingsError(
                "A database URL is for `report-gen run`, with the table's name in --table."
            )
        self.name, self._address = table, address
        self.engine = "PostgreSQL" if address.scheme == "postgres" else address.scheme
        self._connection = self._connect()
        try:
            self._table = self._find(table)
        except BaseException:
            self.close()
            raise
        self.header = list(self._table.columns)

    def select(self, places: Mapping[str, int]) -> Any:
        table = self._table
        return table.select(**{name: table[self.header[at]] for name, at in places.items()})

    def close(self) -> None:
        self._connection.disconnect()

    def explain(self, error: Exception) -> str:
        return self._address.hidden_in(super().explain(error))

    def _connect(self) -> Any:
        scheme = self._address.scheme
        driver = ["psycopg"] if scheme == "postgres" else []
        require("A database URL", "database", "ibis", "narwhals", *driver)
        from importlib.metadata import entry_points

        import ibis

        if scheme not in entry_points(group="ibis.backends").names:
            raise SettingsError(f"{scheme}:// is no kind of database that Ibis knows.")
        url, login = self._address.apart()
        options: dict[str, Any] = {"read_only": True} if scheme == "duckdb" else login
        if scheme == "sqlite" and not Path(self._address.rest).is_file():
            raise SettingsError("There is no such SQLite file. Write sqlite:///its/whole/path.db")
        try:
            return ibis.connect(url, **options)
        except ImportError:
            problem = f"{scheme}:// needs its driver. Run: pip install 'ibis-framework[{scheme}]'"
        except Exception as error:  # each driver has errors of its own
            problem = f"Cannot connect to the database: {first_line(self.explain(error))}"
        # Raised out here, so that the driver's error is not even its context.
        raise SettingsError(problem)

    def _find(self, name: str) -> Any:
        """A name with dots is a table's own or, failing that, `schema.table`."""
        from ibis.common.exceptions import TableNotFound

        *within, last = name.split(".")
        readings: list[tuple[str, Any]] = [(name, None)]
        if 1 <= len(within) <= 2 and all(within):
            readings.append((last, (None, *within)[-2:]))
        try:
            for table, database in readings:
                try:
                    return self._connection.table(table, database=database)
                except TableNotFound:
                    continue
            there = sorted(self._connection.list_tables())
        except Exception as error:
            cause = first_line(self.explain(error))
            raise DataError(f"Cannot open the table {quoted(name)}: {cause}") from None
        raise SettingsError(
            f"The database has no table {quoted(name)}; case matters. "
            + (f"It has {listed(there, 20)}. " if there else "")
            + "For another schema, write --table schema.table."
        )
