"""Database URLs: the table's name, and a password that shows nowhere."""

import os
import sqlite3
import sys
import traceback
import uuid
from contextlib import closing
from urllib.parse import quote

import pyarrow as pa
import pytest

import report_gen
from report_gen.errors import SettingsError
from report_gen.inputs import limits
from tests.support import HEALTHY_OPTIONS, SALES, SALES_FLAGS, command, healthy, pdf_pages

FLAGS = ["--outcome=outcome", "--score=score", "--group=region"]
SECRET = "hunter2"


@pytest.fixture
def reader(database, in_postgres):
    """The URL of a user who may only read `scored`, given the password as it is written."""
    from psycopg import sql

    if not database.execute("SELECT to_regclass('scored')").fetchone()[0]:
        in_postgres(pa.table(healthy(300)), "scored")
    user = f"u{uuid.uuid4().hex}"
    password = sql.Literal(f"{SECRET}+@/x")
    database.execute(sql.SQL(f"CREATE ROLE {user} LOGIN PASSWORD {{}}").format(password))
    database.execute(f"ALTER ROLE {user} SET default_transaction_read_only = on")
    database.execute(f"GRANT SELECT ON scored TO {user}")
    place = os.environ["REPORT_GEN_TEST_POSTGRES"].rpartition("@")[2]
    return lambda written=f"{SECRET}+@%2Fx": (
        f"postgresql://{user}{written and ':'}{written}@{place}"
    )


def test_a_run_and_its_verification_show_nothing_of_the_url(reader, tmp_path):
    options = ["--table=scored", "--format=pdf,html", "--out", tmp_path]
    ran = command("run", reader(), *FLAGS, *options)
    (run,) = tmp_path.glob("scored-*")
    verified = command("verify", run, reader())
    assert ran.exit_code == 0 and "come out the same again" in verified.stdout
    texts = [ran.output, verified.output, *pdf_pages(next(run.glob("*.pdf")))]
    for path in tmp_path.rglob("*"):
        texts += [path.name, path.read_text("latin-1") if path.is_file() else ""]
    assert not any(SECRET in text or "report-gen-pg" in text for text in texts)


def test_the_password_can_stay_off_the_command_line(reader, monkeypatch, tmp_path):
    (tmp_path / "pgpass").write_text(f"*:*:*:*:{SECRET}+@/x\n")
    (tmp_path / "pgpass").chmod(0o600)
    for name, value in {"PGPASSWORD": f"{SECRET}+@/x", "PGPASSFILE": tmp_path / "pgpass"}.items():
        with monkeypatch.context() as patch:
            patch.setenv(name, str(value))
            result = report_gen.audit(reader(""), table="scored", **HEALTHY_OPTIONS)
        assert result.audit.data.rows_read == 300


def test_no_failure_shows_the_password(reader, in_postgres):
    forbidden = in_postgres(pa.table(healthy(50)))["table"]
    failures = [
        (reader(f"{SECRET}wrong"), "scored", "password authentication failed"),
        (reader("") + f"&password={SECRET}wrong", "scored", "password authentication failed"),
        (reader(f"{SECRET}+@/x"), "scored", "write / as %2F"),
        (reader() + f"&sslmode={quote(SECRET + '+@/x', safe='')}", "scored", "Cannot connect"),
        (reader(), "Scored", "no table 'Scored'.*'scored'"),
        (reader(), forbidden, "permission denied"),
        (reader(), None, "--table"),
    ]
    for url, table, said in failures:
        with pytest.raises(ValueError, match=said) as raised:
            report_gen.audit(url, table=table, **HEALTHY_OPTIONS)
        assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_a_tables_name_stays_a_name(database, in_postgres):
    rows, odd = pa.table(healthy(100)), "a\"; DROP TABLE kept; --' %s"
    database.execute('CREATE SCHEMA "My ""Sales"')
    in_postgres(rows, "kept")
    for name in ([odd], ["with.dot"], ['My "Sales', odd]):
        result = report_gen.audit(**in_postgres(rows, *name), **HEALTHY_OPTIONS)
        assert (result.audit.data.source, result.audit.data.rows_read) == (".".join(name), 100)
    assert database.execute("SELECT count(*) FROM kept").fetchone() == (100,)


def test_a_view_with_types_of_the_databases_own(database, in_postgres):
    source = in_postgres(pa.table(healthy(200)), "typed")
    database.execute("CREATE TYPE way AS ENUM ('Shop', 'Web')")
    database.execute(
        "CREATE MATERIALIZED VIEW own AS SELECT outcome::smallint, score::numeric, channel::way, "
        "region::char(9), md5(score::text)::uuid AS id, '{}'::jsonb AS more, point(0, 0) AS spot, "
        "timestamptz '2026-03-14 12:00Z' AS at FROM typed"
    )
    plain = report_gen.audit(**source, **HEALTHY_OPTIONS)
    own = report_gen.audit(source["data"], table="own", ids="id", date="at", **HEALTHY_OPTIONS)
    assert own.table("region", "channel").auc.equals(plain.table("region", "channel").auc)
    assert str(own.audit.data.first_day) == "2026-03-14"


def test_a_url_where_a_file_belongs_is_refused_unseen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "ibis", None)
    url = f"postgresql://analyst:{SECRET}@/sales?host={tmp_path}"
    assert command("run", SALES, *SALES_FLAGS, "--format=json").exit_code == 0
    (run,) = tmp_path.glob("output/[!.]*")
    attempts = {
        "pip install '.[database]'": ["run", url, *FLAGS, "--table=t"],
        "in --table": ["run", url, *FLAGS],
        "is for `report-gen run`": ["init", url],
        "A database URL is for": ["decide", run, url, "--to=new.csv"],
        "--calibration takes a file": ["run", SALES, *SALES_FLAGS, "--calibration", url],
        "Download it first": ["run", url.replace("postgresql", "https"), *FLAGS],
    }
    for said, arguments in attempts.items():
        ran = command(*arguments)
        assert ran.exit_code == 2 and said in ran.stderr and SECRET not in ran.output


def test_a_table_name_without_a_database_is_a_mistake():
    with pytest.raises(SettingsError, match="--table needs a database URL"):
        report_gen.audit(healthy(), table="scored", **HEALTHY_OPTIONS)


def test_sqlite_needs_no_server(tmp_path, monkeypatch):
    pytest.importorskip("ibis")
    monkeypatch.setattr(limits, "TALLIES", 1000)
    rows, path = healthy(3000), tmp_path / "sales.db"
    with pytest.raises(SettingsError, match="no such SQLite file"):
        report_gen.audit(f"sqlite://{path}", table="scored", **HEALTHY_OPTIONS)
    with closing(sqlite3.connect(path)) as connection:
        rows.to_sql("scored", connection)
    ours = report_gen.audit(f"sqlite://{path}", table="scored", **HEALTHY_OPTIONS)
    got, expected = ours.table(), report_gen.audit(rows, **HEALTHY_OPTIONS).table()
    assert got.recall.equals(expected.recall)
    assert abs(got.auc - expected.auc).item() <= ours.audit.data.rounding.auc
