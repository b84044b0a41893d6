"""Real database engines, to run exported SQL on a table that Arrow describes.

PostgreSQL and MariaDB are started in a temporary folder, and listen only on a socket there.
To test MySQL itself in place of MariaDB, name its server program in PYID3_MYSQLD.
"""

import datetime
import getpass
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

# The sessions run far from UTC, so that SQL which depends on their zone goes wrong.
ZONE = "America/New_York"


class Engine:
    """A subclass has `types`, which maps the start of an Arrow type's name to its own type."""

    quote, placeholder = '"', "%s"

    def __init__(self, connection):
        self.connection = connection

    def run(self, query, rows=None):
        cursor = self.connection.cursor()
        cursor.execute(query) if rows is None else cursor.executemany(query, rows)
        return cursor.fetchall() if rows is None and cursor.description else []

    def store(self, table, types=None):
        """`types` overrides the type of some columns."""
        columns = [
            f"{self.name(field.name)} {(types or {}).get(field.name) or self.type_of(field.type)}"
            for field in table.schema
        ]
        self.run("DROP TABLE IF EXISTS t")
        self.run(f"CREATE TABLE t (row_position INTEGER, {', '.join(columns)})")
        cells = [[self.stored(cell) for cell in self.cells(column)] for column in table.columns]
        self.insert(list(zip(range(len(table)), *cells, strict=True)))

    def insert(self, rows):
        self.run(f"INSERT INTO t VALUES ({', '.join([self.placeholder] * len(rows[0]))})", rows)

    def classes(self, expression):
        return [label for (label,) in self.run(f"SELECT {expression} FROM t ORDER BY row_position")]

    def name(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def type_of(self, kind):
        name = "zoned" if getattr(kind, "tz", None) else str(getattr(kind, "value_type", kind))
        return next(
            own for start, own in self.types if name.removeprefix("large_").startswith(start)
        )

    def cells(self, column):
        return column.to_pylist()

    def stored(self, cell):
        return cell


class SQLite(Engine):
    placeholder = "?"
    types = (("float", "REAL"), ("double", "REAL"), ("", ""))

    def cells(self, column):
        """SQLite has no float32, so it is given the decimals, as a CSV import would."""
        is_narrow = column.type == pa.float32()
        return (column.cast(pa.string()).cast(pa.float64()) if is_narrow else column).to_pylist()

    def stored(self, cell):
        if isinstance(cell, datetime.timedelta):
            return cell.total_seconds()
        return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else cell


class PostgreSQL(Engine):
    types = (
        *(("float", "REAL"), ("double", "DOUBLE PRECISION"), ("int", "BIGINT")),
        *(("bool", "BOOLEAN"), ("string", "TEXT"), ("null", "TEXT"), ("date", "DATE")),
        *(("timestamp", "TIMESTAMP"), ("zoned", "TIMESTAMPTZ")),
        *(("time", "TIME"), ("duration", "INTERVAL")),
    )


class DuckDB(PostgreSQL):
    def run(self, query, rows=None):
        return self.connection.execute(query).fetchall()

    def store(self, table, types=None):
        self.connection.register("given", table.add_column(0, "row_position", [range(len(table))]))
        self.run("CREATE OR REPLACE TABLE t AS SELECT * FROM given")
        for name, kind in (types or {}).items():
            self.run(f"ALTER TABLE t ALTER {self.name(name)} TYPE {kind}")


class MariaDB(Engine):
    """Text has the usual collation, which ignores letter case and accents."""

    quote = "`"
    types = (
        *(("float", "FLOAT"), ("double", "DOUBLE"), ("int", "BIGINT"), ("bool", "BOOLEAN")),
        *(("string", "VARCHAR(99)"), ("null", "TEXT"), ("date", "DATE")),
        *(("timestamp", "DATETIME(6)"), ("zoned", "TIMESTAMP(6) NULL")),
        *(("time", "TIME(6)"), ("duration", "TIME(6)")),
    )

    def store(self, table, types=None):
        """Times with a zone can be read only by a session in UTC."""
        self.run("SET time_zone = '+00:00'")
        super().store(table, types)
        if not any(getattr(field.type, "tz", None) for field in table.schema):
            self.run("SET time_zone = '-05:00'")

    def cells(self, column):
        """It has no infinity, so it is given the greatest number that the column can hold."""
        most = {pa.float32(): 3.4028234e38, pa.float64(): 1.7976931348623157e308}.get(column.type)
        cells = column.to_pylist()
        return [cell and max(-most, min(most, cell)) for cell in cells] if most else cells

    def stored(self, cell):
        if isinstance(cell, datetime.timedelta):
            whole, microseconds = divmod(abs(cell) // datetime.timedelta(microseconds=1), 10**6)
            sign = "-" * (cell < datetime.timedelta(0))
            return f"{sign}{whole // 3600}:{whole // 60 % 60}:{whole % 60}.{microseconds:06}"
        if isinstance(cell, datetime.datetime):
            return str(
                (cell.astimezone(datetime.UTC) if cell.tzinfo else cell).replace(tzinfo=None)
            )
        return cell


@contextmanager
def sqlite():
    yield SQLite(sqlite3.connect(":memory:"))


@contextmanager
def duck():
    engine = DuckDB(duckdb.connect())
    engine.run(f"SET TimeZone = '{ZONE}'")
    yield engine


@contextmanager
def postgres():
    import psycopg

    folder = _program("initdb", "PostgreSQL", "usr/lib/postgresql/*/bin").parent
    with _home() as (home, as_owner):
        data = ["-D", home / "data"]
        initdb = [
            folder / "initdb",
            *data,
            "-U",
            "tester",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([*initdb, "--locale=C"], check=True, capture_output=True, **as_owner)
        server = [folder / "postgres", *data, "-F", "-k", home, "-c", "listen_addresses="]

        def connect():
            options = f"-c TimeZone={ZONE} -c jit=off"
            return psycopg.connect(
                host=str(home), user="tester", dbname="postgres", options=options, autocommit=True
            )

        with _serving(server, as_owner, connect, psycopg.OperationalError) as connection:
            yield PostgreSQL(connection)


@contextmanager
def mariadb():
    import pymysql

    program = os.environ.get("PYID3_MYSQLD") or _program("mariadbd", "MariaDB", "usr/sbin")
    with _home() as (home, as_owner):
        server = [
            *(program, "--no-defaults", f"--datadir={home}", f"--socket={home}/socket"),
            *(f"--tmpdir={home}", "--skip-networking", "--skip-grant-tables"),
        ]
        if "PYID3_MYSQLD" in os.environ:
            initialize = [*server[:3], "--initialize-insecure"]
            subprocess.run(initialize, check=True, capture_output=True, **as_owner)
            server.append("--mysqlx=OFF")

        def connect():
            return pymysql.connect(
                unix_socket=f"{home}/socket", user=getpass.getuser(), autocommit=True
            )

        with _serving(server, as_owner, connect, pymysql.OperationalError) as connection:
            engine = MariaDB(connection)
            engine.run("CREATE DATABASE tests CHARACTER SET utf8mb4")
            engine.run("USE tests")
            yield engine


def _program(name, product, usual_folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, Path("/").glob(usual_folders))])
    if not (found := shutil.which(name, path=path)):
        pytest.skip(f"install {product} to run the exported SQL on it")
    return Path(found)


@contextmanager
def _home():
    """A folder with a short path, as a socket needs, and how to run a server as its owner."""
    with tempfile.TemporaryDirectory(prefix="pyid3-") as folder:
        as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # neither server will run as root
            shutil.chown(folder, "nobody")
            as_owner["user"] = "nobody"
        yield Path(folder), as_owner


@contextmanager
def _serving(command, as_owner, connect, not_yet):
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, **as_owner)
        try:
            for _ in range(600):
                try:
                    connection = connect()
                    break
                except not_yet:
                    log.seek(0)
                    assert server.poll() is None, log.read()
                    time.sleep(0.1)
            with connection:
                yield connection
        finally:
            server.terminate()
            server.wait()


ENGINES = {"sqlite": sqlite, "duckdb": duck, "postgres": postgres, "mysql": mariadb}
