"""DuckDB is always tested. PostgreSQL and Spark join it under `make test-engines`."""

import os
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from report_gen.inputs import limits

POSTGRES = os.environ.get("REPORT_GEN_TEST_POSTGRES")
SPARK_CONNECT = os.environ.get("REPORT_GEN_TEST_SPARK_CONNECT")
"""Set it, with `pyspark[connect]` installed, to reach a local Spark through Spark Connect."""
_SQL_TYPES = {
    "double": "float8",
    "float": "real",
    "int64": "bigint",
    "bool": "boolean",
    "string": "text",
    "large_string": "text",
    "date32[day]": "date",
    "timestamp[us]": "timestamp",
    "decimal128(5, 4)": "numeric",
}


def _needs_servers():
    if not POSTGRES:
        pytest.skip("make test-engines runs this")


@pytest.fixture(scope="session")
def database():
    _needs_servers()
    import psycopg

    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        yield connection


@pytest.fixture(scope="session")
def session(tmp_path_factory):
    if not SPARK_CONNECT:
        _needs_servers()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    start = SparkSession.builder.remote if SPARK_CONNECT else SparkSession.builder.master
    spark = start("local[2]").config(map=settings).getOrCreate()
    yield spark
    spark.stop()


@pytest.fixture
def in_duckdb(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_ROWS_IN_MEMORY", -1)

    def put(table):
        folder = tmp_path / f"parts [{uuid.uuid4().hex[:4]}]"
        folder.mkdir()
        (folder / "_SUCCESS").touch()
        pq.write_table(table.slice(0, len(table) // 2), folder / "part-0.parquet")
        pq.write_table(table.slice(len(table) // 2), folder / "part-1.parquet")
        return {"data": folder}

    return put


@pytest.fixture
def in_postgres(database):
    from psycopg import sql

    def put(table, *name):
        name = name or [f"t{uuid.uuid4().hex}"]
        quoted = sql.Identifier(*name)
        columns = sql.SQL(", ").join(
            sql.SQL("{} {}").format(sql.Identifier(f.name), sql.SQL(_SQL_TYPES[str(f.type)]))
            for f in table.schema
        )
        database.execute(sql.SQL("CREATE TABLE {} ({})").format(quoted, columns))
        with database.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(quoted)) as copy:
            for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
                copy.write_row(row)
        return {"data": POSTGRES, "table": ".".join(name)}

    return put


@pytest.fixture
def in_spark(session, tmp_path):
    def put(table):
        path = tmp_path / f"{uuid.uuid4().hex}.parquet"
        pq.write_table(table, path)
        return {"data": session.read.parquet(str(path))}

    return put


@pytest.fixture(params=["duckdb", "postgres", "spark"])
def put(request):
    """Hands a pandas frame or an Arrow table to each engine, and gives the options that name it."""
    into = request.getfixturevalue(f"in_{request.param}")
    return lambda rows: into(pa.table(rows).replace_schema_metadata())
