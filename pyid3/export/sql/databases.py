"""How each database is made to read a cell, whichever of its types the column has."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pyid3.data.meaning import PADDING
from pyid3.data.schema import GREATEST
from pyid3.export.sql.dialect import NEW_LINE, case, indented, number_sql
from pyid3.export.sql.reading import Reading

_PADDING_CODES = [ord(character) for character in PADDING]
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$"
_ISO_DATE = "^[0-9]{4}-[0-9][0-9]-[0-9][0-9]"


def _words_for_numbers(tidy: str, infinity: str) -> str:
    words = {"true": "1", "false": "0", "-inf": f"-{infinity}", "-infinity": f"-{infinity}"}
    words |= dict.fromkeys(["inf", "+inf", "infinity", "+infinity"], infinity)
    arms = " ".join(f"WHEN '{word}' THEN {number}" for word, number in words.items())
    return f"CASE LOWER({tidy}) {arms} END"


class SQLite(Reading):
    """Any column may hold numbers or text, and times are text."""

    def name(self, name: str) -> str:
        # In double quotes, the name of a column that is missing would be taken for text.
        return _backquoted(name)

    def number(self, number: Any) -> str:
        return number_sql(number)

    def moment(self, when: datetime) -> str:
        return self.text(when.isoformat(" ", "microseconds").rstrip("0").rstrip("."))

    def same_key(self, parent: str, child: str, child_name: str) -> str:
        """As a join matches them, or else as a foreign key does. Both can use an index."""
        return f"({parent} = {child} OR {parent} = +{child} AND {child} = {parent} + 0)"

    def as_text(self, column: str) -> str:
        return f"(CAST({column} AS TEXT) COLLATE BINARY)"

    def tidy(self, column: str) -> str:
        return self.trimmed(column)

    def trimmed(self, text: str) -> str:
        return f"TRIM({text}, CHAR({', '.join(map(str, _PADDING_CODES))}))"

    def as_number(self, column: str) -> str:
        tidy = self.tidy(column)
        arms = [
            (f"TYPEOF({column}) IN ('integer', 'real')", f"CAST({column} AS REAL)"),
            (f"CAST({tidy} AS NUMERIC) = {tidy}", f"CAST({tidy} AS REAL)"),
        ]
        return case(arms, _words_for_numbers(tidy, "9e999"))

    def as_moment(self, column: str, zoned: bool) -> str:
        """DATETIME would round a fraction of a second, so that is taken off and put back."""
        tidy = self.tidy(column)
        whole = f"DATETIME(SUBSTR({tidy}, 1, 19) || LTRIM(SUBSTR({tidy}, 20), '.0123456789'))"
        fraction = f"RTRIM(SUBSTR(PRINTF('%.6f', '0' || SUBSTR({tidy}, 20, 7)), 2), '.0')"
        return case([(f"{tidy} GLOB '[0-9][0-9][0-9][0-9]-*'", f"{whole}\n  || {fraction}")])

    def as_seconds(self, column: str) -> str:
        tidy = self.tidy(column)
        colon = f"INSTR({tidy}, ':')"
        minutes = f"ABS(CAST({tidy} AS INTEGER)) * 60 + SUBSTR({tidy}, {colon} + 1, 2)"
        microseconds = f"({minutes}) * 6e7\n  + ROUND(SUBSTR({tidy}, {colon} + 4) * 1e6)"
        is_clock = f"{tidy} GLOB '*[0-9]:[0-5][0-9]*' AND {tidy} NOT GLOB '*[^-0-9:.]*'"
        sign = f"CASE WHEN {tidy} LIKE '-%' THEN -1e6 ELSE 1e6 END"
        return case([(is_clock, f"({microseconds}) / {sign}")], self.as_number(column))


class PostgreSQL(Reading):
    """Every cell is read through its text, which for a REAL is the decimal that it prints as."""

    most_tests = 1_600

    def subquery(self, table: str, values: Mapping[str, str], source: str) -> str:
        # Without an OFFSET, the planner would copy the SQL of a value to each place that uses it.
        return super().subquery(table, values, f"{source} OFFSET 0".lstrip())

    def text(self, value: object) -> str:
        # Only an escape string has backslashes that mean the same under every setting.
        literal = super().text(value)
        return "E" + literal.replace("\\", "\\\\") if "\\" in literal else literal

    def as_text(self, column: str) -> str:
        return f'CAST({column} AS TEXT) COLLATE "C"'

    def trimmed(self, text: str) -> str:
        return f"TRIM({text}, CONCAT({', '.join(f'CHR({code})' for code in _PADDING_CODES)}))"

    def matches(self, text: str, pattern: str) -> str:
        return f"{text} ~* '{pattern}'"

    def as_number(self, column: str, pattern: str = _NUMBER) -> str:
        tidy = self.tidy(column)
        arm = self.matches(tidy, pattern), f"CAST({tidy} AS DOUBLE PRECISION)"
        return case([arm], _words_for_numbers(tidy, "CAST('Infinity' AS DOUBLE PRECISION)"))

    def as_amount(self, column: str) -> str:
        """Text such as $12 is left to the cast, so that it is an error and not an unknown."""
        return self.as_number(column, "[0-9]")

    def iso_text(self, column: str) -> str:
        return self.trimmed(f"TO_JSON({column}) #>> '{{}}'")  # whatever the DateStyle

    def as_moment(self, column: str, zoned: bool) -> str:
        text = self.iso_text(column)
        arms = [
            (self.matches(text, ":.*[-+Z]"), f"TIMEZONE('UTC', CAST({text} AS TIMESTAMPTZ))"),
            (self.matches(text, _ISO_DATE), f"CAST({text} AS TIMESTAMP)"),
        ]
        return case(arms)

    def interval_seconds(self, interval: str) -> str:
        return f"CAST(EXTRACT(EPOCH FROM {interval}) AS DOUBLE PRECISION)"

    def as_seconds(self, column: str) -> str:
        tidy = self.tidy(column)
        is_interval = f"{self.matches(tidy, '[0-9]')} AND NOT {self.matches(tidy, _NUMBER)}"
        arm = is_interval, self.interval_seconds(f"CAST({tidy} AS INTERVAL)")
        return case([arm], self.as_number(column))


class DuckDB(PostgreSQL):
    most_tests = Reading.most_tests

    def text(self, value: object) -> str:
        return Reading.text(self, value)

    def subquery(self, table: str, values: Mapping[str, str], source: str) -> str:
        # A name given in the list itself would hide the column of that name from its own SQL.
        listed = ",\n".join(values.values())
        return f"(SELECT\n{indented(listed)}\n{source}) AS {table}({', '.join(values)})"

    def matches(self, text: str, pattern: str) -> str:
        return f"REGEXP_MATCHES({text}, '{pattern}', 'i')"

    def iso_text(self, column: str) -> str:
        return self.tidy(column)

    def interval_seconds(self, interval: str) -> str:
        return f"EPOCH_US({interval}) / 1e6"


class MySQL(Reading):
    """MySQL 8 and MariaDB 10.6, or later."""

    _TYPES: Mapping[str, str] = {
        "text": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
        "number": "DOUBLE",
        "moment": "DATETIME(6)",
        "integer": "INT",
    }

    def select(self, result: str, *tables: tuple[str, Mapping[str, tuple[str, str]]]) -> str:
        """In MariaDB a subquery in FROM cannot see the row, but JSON_TABLE can."""
        sources = []
        for table, values in tables:
            array = ",\n".join(sql for _, sql in values.values())
            columns = ",\n".join(
                f"{name} {self._TYPES[kind]} PATH '$[{index}]'"
                for index, (name, (kind, _)) in enumerate(values.items())
            )
            sources.append(
                f"JSON_TABLE(JSON_ARRAY(\n{indented(array)}\n), "
                f"'$' COLUMNS (\n{indented(columns)}\n)) AS {table}"
            )
        # RAND turns off MariaDB's cache of answers, which takes 'a' and 'A' for the same row.
        return f"(SELECT {result} FROM {', '.join(sources)} WHERE RAND() >= 0)"

    def name(self, name: str) -> str:
        return _backquoted(name)

    def text(self, value: object) -> str:
        # A backslash is an escape or not by the sql_mode, so text that has one is in hexadecimal.
        text = str(value)
        if "\\" in text or not text.isprintable():
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super().text(text)

    def as_text(self, column: str) -> str:
        return f"CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"

    def trimmed(self, text: str) -> str:
        return f"REGEXP_REPLACE({text}, {self.text(f'^[{PADDING}]+|[{PADDING}]+$')}, '')"

    def as_number(self, column: str) -> str:
        """A FLOAT prints only six digits, so more are tried until they give the same FLOAT."""
        tidy, stored = self.tidy(column), f"{column} + 0e0"
        printed, places = f"{tidy} + 0e0", f"FLOOR(LOG10(ABS({column})))"
        longer = [f"ROUND({stored}, {digits - 1} - {places})" for digits in (7, 8, 9)]
        arms = [
            (f"LOWER({tidy}) NOT REGEXP '{_NUMBER}'", _words_for_numbers(tidy, repr(GREATEST))),
            (f"COLLATION({column}) <> 'binary' OR {printed} = {stored}", printed),
            *((f"CAST({each} AS FLOAT) = {stored}", each) for each in [printed, *longer]),
        ]
        return case(arms, stored)

    def as_moment(self, column: str, zoned: bool) -> str:
        """A column that had a zone in training is taken to be a TIMESTAMP, or text."""
        tidy = self.tidy(column)
        local = f"CAST(REGEXP_SUBSTR({tidy}, '^.{{10}}([T ][0-9:.]+)?') AS DATETIME(6))"
        arms = [
            (f"{tidy} NOT REGEXP '{_ISO_DATE}'", "NULL"),
            (f"{tidy} REGEXP ':.*[-+]'", f"{local} - INTERVAL RIGHT({tidy}, 6) HOUR_MINUTE"),
        ]
        if zoned:
            since_1970 = f"INTERVAL UNIX_TIMESTAMP({column}) * 1000000 MICROSECOND"
            arms.append(
                (
                    f"COLLATION({column}) = 'binary'",
                    f"TIMESTAMP '1970-01-01 00:00:00' + {since_1970}",
                )
            )
        return case(arms, local)

    def as_seconds(self, column: str) -> str:
        tidy = self.tidy(column)
        hours, minutes, rest = (
            f"SUBSTRING_INDEX(SUBSTRING_INDEX(CONCAT({tidy}, ':0'), ':', {n}), ':', -1)"
            for n in (1, 2, 3)
        )
        microseconds = f"(ABS({hours}) * 60 + {minutes}) * 6e7\n  + ROUND({rest} * 1e6)"
        seconds = f"({microseconds}) / IF({tidy} LIKE '-%', -1e6, 1e6)"
        return case([(f"{tidy} REGEXP '^-?[0-9]+:[0-9:.]+$'", seconds)], self.as_number(column))


def _backquoted(name: str) -> str:
    return "`" + name.replace("`", "``").replace("\n", NEW_LINE) + "`"


DATABASES: dict[str, type[Reading]] = {
    "sqlite": SQLite,
    "duckdb": DuckDB,
    "postgres": PostgreSQL,
    "mysql": MySQL,
}
