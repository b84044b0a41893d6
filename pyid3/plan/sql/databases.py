"""How each database is made to read a cell, whichever of its types the column has."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from pyid3.data.meaning import PADDING
from pyid3.data.schema import GREATEST, Attribute
from pyid3.errors import DataError
from pyid3.plan.sql.dialect import Template, Values, case, indented, number_sql
from pyid3.plan.sql.reading import Arms, Reading

_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$"
_MINUTES = ":[0-5][0-9]"
_ISO_MOMENT = (
    "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    f"([T ]([01]?[0-9]|2[0-3]){_MINUTES}({_MINUTES}([.][0-9]+)?)?( ?(Z|UTC|%s))?)?$"
)
_CLOCK = f"[0-9]+{_MINUTES}({_MINUTES}([.][0-9]{{1,6}}0*)?)?"


class SQLite(Reading):
    """Any column may hold numbers or text, and times are text."""

    quote = "`"  # in double quotes, the name of a column that is missing would be taken for text
    is_text = "(TYPEOF({}) = 'text')".format
    as_text = "(CAST({} AS TEXT) COLLATE BINARY)".format
    tidy = f"TRIM({{}}, CHAR({', '.join(str(ord(each)) for each in PADDING)}))".format
    has_any = "{} GLOB '*[{}]*'".format
    character = "CHAR({})".format
    positive = "NULLIF(MAX({}, 0), 0)".format
    number = staticmethod(number_sql)

    def moment(self, when: datetime) -> str:
        return self.text(when.isoformat(" ", "microseconds").rstrip("0").rstrip("."))

    def linked(self, parent: str, child: str) -> str:
        """As a join matches them, or else as a foreign key does. Each way can use an index."""
        ways = [f"{parent} = {child}", f"{parent} = +{child} AND {child} = {parent} + 0"]
        if self.conventions.version == 1:  # which also takes the text '7' for a parent's 7
            ways.append(f"{parent} = {child} + 0 AND {child} = {parent} || ''")
        return f"({' OR '.join(ways)})"

    def failure(self, message: str, cell: str, kind: str) -> str:
        return f"JSON_EXTRACT('{{}}', {self.text(message)} || COALESCE({cell}, ''))"

    def numbers(self, column: str) -> Arms:
        """A cast may misread the last digit, but one whole number over another is exact."""
        tidy, most = self.tidy(column), self.number(GREATEST)
        is_plain = f"CAST({tidy} AS NUMERIC) = {tidy} AND NOT {self.has_any(tidy, '^+-e')}"
        is_short = f"LENGTH({tidy}) < 17 AND {tidy} LIKE '%.%' AND {tidy} NOT LIKE '%e%'"
        scale = f"('1e' || (LENGTH({tidy}) - INSTR({tidy}, '.')))"
        return [
            (
                f"{self.is_text(column)} AND {is_plain}\n  AND {is_short}",
                f"CAST(REPLACE({tidy}, '.', '') AS REAL)\n  / {scale}",
            ),
            (
                f"TYPEOF({column}) IN ('integer', 'real')",
                f"MAX(-{most}, MIN({most}, CAST({column} AS REAL)))",
            ),
            (is_plain, self._long_number(column)),
        ]

    def _long_number(self, column: str) -> str:
        """The digits m over the power of ten p, corrected by the remainder of that division.

        Dekker's product gives the remainder exactly, from the upper halves a and b of its factors.
        """
        text = f"SELECT LOWER({self.tidy(column)}) || 'e' AS t"
        places = "(t LIKE '%.%') * (INSTR(t, 'e') - INSTR(t, '.') - 1)"
        parts = (
            "SELECT t, CAST(REPLACE(t, '.', '') AS INTEGER) AS m,\n"
            f"    {places} - CAST(SUBSTR(t, INSTR(t, 'e') + 1) AS INTEGER) AS k"
        )
        ratio = "SELECT *, ('1e' || ABS(k)) + 0.0 AS p, m / (('1e' || k) + 0.0) AS q"
        a, b = (f"{x} * 134217729 - ({x} * 134217729 - {x})" for x in "qp")
        lost = "a * b - q * p + a * (p - b) + (q - a) * b + (q - a) * (p - b)"
        remainder = f"m - q * p + (m - CAST(m + 0.0 AS INTEGER))\n  - ({lost})"
        failure = self.failure(f"pyid3 cannot read this {column} exactly: ", "RTRIM(t, 'e')", "")
        arms = [
            ("k BETWEEN 0 AND 22 AND m BETWEEN -9e18 AND 9e18", f"q + ({remainder}) / p"),
            ("k BETWEEN -22 AND 0 AND m BETWEEN -9e15 AND 9e15", "m * p"),
        ]
        return (
            f"(SELECT {case(arms, failure)}\n  FROM (SELECT *, {a} AS a, {b} AS b\n"
            f"  FROM ({ratio}\n  FROM ({parts}\n  FROM ({text})))))"
        )

    def moments(self, column: str, zoned: bool) -> Arms:
        """DATETIME would round a fraction of a second, so that is taken off and put back."""
        tidy = self.tidy(column)
        day, clock = f"SUBSTR({tidy}, 1, 10)", f"SUBSTR({tidy}, 12)"
        whole = f"DATETIME(SUBSTR({tidy}, 1, 19) || LTRIM(SUBSTR({tidy}, 20), '.0123456789'))"
        fraction = f"RTRIM(SUBSTR(PRINTF('%.6f', '0' || SUBSTR({tidy}, 20, 7)), 2), '.0')"
        is_iso = [
            f"DATE({day}, '+0 days') = {day} AND DATETIME({tidy}) NOT NULL",
            f"(LENGTH({tidy}) = 10 OR {tidy} GLOB '??????????[T ][0-2]*')",
            f"{clock} < '24' AND NOT {self.has_any(clock, '^-+0-9:.Z')}",
        ]
        return [("\n  AND ".join(is_iso), f"{whole}\n  || {fraction}")]

    def microseconds(self, time: Attribute, by_day: bool) -> str:
        moment = self.column(time)
        whole = f"STRFTIME('%s', SUBSTR({moment}, 1, {10 if by_day else 19})) * 1000000"
        return whole if by_day else f"({whole} + ROUND(('0' || SUBSTR({moment}, 20)) * 1e6))"

    def spans(self, column: str) -> Arms:
        tidy = self.tidy(column)
        colon, rest = f"INSTR({tidy}, ':')", f"LTRIM(SUBSTR({tidy}, 2), '0123456789')"
        minutes = f"ABS(CAST({tidy} AS INTEGER)) * 60 + SUBSTR({tidy}, {colon} + 1, 2)"
        microseconds = f"({minutes}) * 6e7\n  + ROUND(SUBSTR({tidy}, {colon} + 4) * 1e6)"
        is_clock = [
            f"({tidy} GLOB '[0-9]*' OR {tidy} GLOB '-[0-9]*')",
            f"{rest} LIKE ':%' AND TIME('00' || {rest}) NOT NULL",
            f"NOT {self.has_any(rest, '^0-9:.')} AND LENGTH(RTRIM({rest}, '0')) < 14",
        ]
        sign = f"CASE WHEN {tidy} LIKE '-%' THEN -1e6 ELSE 1e6 END"
        return [("\n  AND ".join(is_clock), f"({microseconds}) / {sign}")]


class PostgreSQL(Reading):
    """Every cell is read through its text, which for a REAL is the decimal that it prints as."""

    most_tests = 1_600
    as_text = 'CAST({} AS TEXT) COLLATE "C"'.format
    trimmed = f"TRIM({{}}, CONCAT({', '.join(f'CHR({ord(each)})' for each in PADDING)}))".format
    matches = "{} ~* '{}'".format
    has_any = "{} ~ '[{}]'".format
    interval_seconds = "CAST(EXTRACT(EPOCH FROM CAST({} AS INTERVAL)) AS DOUBLE PRECISION)".format
    # COALESCE turns a domain into the type that it stands for.
    has_type: Template = "PG_TYPEOF(COALESCE({}, NULL)) = ANY ('{{{}}}'::REGTYPE[])".format
    _TYPES: Mapping[str, str] = {"text": "TEXT", "number": "FLOAT8", "moment": "TIMESTAMP"}

    def subquery(self, table: str, values: Values, source: str) -> str:
        # Without an OFFSET, the planner would copy the SQL of a value to each place that uses it.
        return super().subquery(table, values, f"{source} OFFSET 0".lstrip())

    def text(self, value: object) -> str:
        # Only an escape string has backslashes that mean the same under every setting.
        literal = super().text(value)
        return "E" + literal.replace("\\", "\\\\") if "\\" in literal else literal

    def is_text(self, column: str) -> str:
        numbers = "bool,int2,int4,int8,float4,float8,numeric,money"
        others = f"{numbers},date,time,timetz,timestamp,timestamptz,interval"
        return f"(NOT {self.has_type(column, others)})"

    def failure(self, message: str, cell: str, kind: str) -> str:
        return f"CONCAT({self.text(message)}, {cell})::INTEGER::TEXT::{self._TYPES[kind]}"

    def numbers(self, column: str) -> Arms:
        tidy = self.tidy(column)
        return [
            (self.has_type(column, "money"), f"({tidy})::MONEY::NUMERIC::FLOAT8"),
            (self.matches(tidy, _NUMBER), f"CAST({tidy} AS DOUBLE PRECISION)"),
        ]

    def booleans(self, column: str) -> Arms:
        tidy = self.tidy(column)
        return [(self.has_type(column, "bool"), f"CAST({tidy} = 'true' AS INTEGER)")]

    def iso_text(self, column: str) -> str:
        return self.trimmed(f"TO_JSON({column}) #>> '{{}}'")  # whatever the DateStyle

    def moments(self, column: str, zoned: bool) -> Arms:
        text = self.iso_text(column)
        is_iso = self.matches(text, _ISO_MOMENT % "[-+][0-9][0-9](:?[0-5][0-9])?")
        kept = self.text(r"\1")
        unrounded = f"REGEXP_REPLACE({text}, '([.][0-9]{{6}})[0-9]+', {kept})"
        in_utc = f"TIMEZONE('UTC', CAST({unrounded} AS TIMESTAMPTZ))"
        when = case([(self.matches(text, ":.*[-+ZU]"), in_utc)], f"CAST({unrounded} AS TIMESTAMP)")
        return [(f"{self.has_type(column, 'date,timestamp,timestamptz')} OR {is_iso}", when)]

    def is_span(self, column: str) -> str:
        """Programs differ on the days of a year, so an interval must have no years."""
        has_years = self.matches(self.tidy(column), "year|[0-9]y|[1-9][0-9]*-[0-9]+( |$)")
        return f"{self.has_type(column, 'interval')} AND NOT {has_years}"

    def microseconds(self, time: Attribute, by_day: bool) -> str:
        moment = f"DATE_TRUNC('day', {self.column(time)})" if by_day else self.column(time)
        return f"ROUND(EXTRACT(EPOCH FROM {moment}) * 1000000)"

    def spans(self, column: str) -> Arms:
        tidy = self.tidy(column)
        is_clock = self.matches(tidy, f"^(-?{_CLOCK}|[0-9]+ days?( {_CLOCK})?)$")
        unzoned = f"SPLIT_PART(SPLIT_PART({tidy}, '+', 1), '-', 1)"
        return [
            (f"{self.is_span(column)} OR {is_clock}", self.interval_seconds(tidy)),
            (self.has_type(column, "timetz"), self.interval_seconds(unzoned)),
        ]


class DuckDB(PostgreSQL):
    most_tests = Reading.most_tests
    text = Reading.text
    iso_text = Reading.iso_text
    matches = "REGEXP_MATCHES({}, '{}', 'i')".format
    has_any = "REGEXP_MATCHES({}, '[{}]')".format
    interval_seconds = "EPOCH_US(CAST({} AS INTERVAL)) / 1e6".format

    def subquery(self, table: str, values: Values, source: str) -> str:
        # A name given in the list itself would hide the column of that name from its own SQL.
        listed = ",\n".join(sql for _, sql in values.values())
        return f"(SELECT\n{indented(listed)}\n{source}) AS {table}({', '.join(values)})"

    def has_type(self, column: str, types: str) -> str:
        starts = types.replace("timetz", "time with").replace(",", "|")
        return self.matches(f"TYPEOF({column})", f"^({starts})")

    def is_text(self, column: str) -> str:
        return self.has_type(column, "varchar,enum,uuid,json")

    def failure(self, message: str, cell: str, kind: str) -> str:
        return f"CAST(ERROR(CONCAT({self.text(message)}, {cell})) AS {self._TYPES[kind]})"

    def numbers(self, column: str) -> Arms:
        tidy, most = self.tidy(column), self.number(GREATEST)
        finite = f"GREATEST(-{most}, LEAST({most}, CAST({tidy} AS DOUBLE)))"
        return [(self.matches(tidy, _NUMBER), finite)]

    def is_span(self, column: str) -> str:
        return self.has_type(column, "interval")


class MySQL(Reading):
    """MySQL 8 and MariaDB 10.6, or later."""

    quote = "`"
    is_text = "(COLLATION({}) <> 'binary')".format
    as_text = "CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin".format
    without_zeros = "REGEXP_REPLACE({}, '[.]?0*$', '')".format
    _TYPES: Mapping[str, str] = {
        "text": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
        "number": "DOUBLE",
        "moment": "DATETIME(6)",
        "integer": "INT",
    }

    def select(self, result: str, **tables: Values) -> str:
        """In MariaDB a subquery in FROM cannot see the row, but JSON_TABLE can."""
        sources = []
        for table, values in tables.items():
            array = ",\n".join(sql for _, sql in values.values())
            columns = ",\n".join(
                f"{name} {self._TYPES[kind]} PATH '$[{index}]'"
                for index, (name, (kind, _)) in enumerate(values.items())
            )
            listed, typed = f"\n{indented(array)}\n", f", '$' COLUMNS (\n{indented(columns)}\n))"
            if table == "pyid3_related":
                # In MySQL a subquery in JSON_TABLE cannot, so each runs its own comments.
                sources.append(
                    f"/*M! JSON_TABLE(JSON_ARRAY */ ( /*!80014 SELECT */{listed}) /*M! {typed} */ "
                    f"AS {table} /*!80014 ({', '.join(values)}) */"
                )
            elif values:
                sources.append(f"JSON_TABLE(JSON_ARRAY({listed}){typed} AS {table}")
        # RAND turns off MariaDB's cache of answers, which takes 'a' and 'A' for the same row.
        return f"(SELECT {result} FROM {', '.join(sources)} WHERE RAND() >= 0)"

    def text(self, value: object) -> str:
        # A backslash is an escape or not by the sql_mode, so text that has one is in hexadecimal.
        text = str(value)
        if "\\" in text or not text.isprintable():
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super().text(text)

    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        for each in attributes:
            if len({str(value).rstrip(" ") for value in each.values}) < len(each.values):
                raise DataError(
                    f"some values of {each.name!r} differ only in the spaces that end them, which "
                    "MySQL ignores; rename them, and learn again"
                )
        return super().over_cells(body, attributes)

    def trimmed(self, text: str) -> str:
        return f"REGEXP_REPLACE({text}, {self.text(f'^[{PADDING}]+|[{PADDING}]+$')}, '')"

    def character(self, code: int) -> str:
        return self.text(chr(code))

    def matches(self, text: str, pattern: str) -> str:
        # In MySQL, $ also matches before a last form feed.
        return f"{text} REGEXP '(?s){pattern.removesuffix('$')}(?!.)'"

    def has_any(self, text: str, characters: str) -> str:
        return f"({text} REGEXP {self.text(f'[{characters}]')})"

    def failure(self, message: str, cell: str, kind: str) -> str:
        """The error for a number out of range quotes its expression, and so the message."""
        overflow = f"~0 + LENGTH(CONCAT({self.text(message)}, {cell}))"
        return f"CAST({overflow} AS {'DATETIME(6)' if kind == 'moment' else 'DOUBLE'})"

    def numbers(self, column: str) -> Arms:
        """A FLOAT prints only six digits, so more are tried until they give the same FLOAT."""
        tidy, stored, is_text = self.tidy(column), f"{column} + 0e0", self.is_text(column)
        printed, places = f"{tidy} + 0e0", f"FLOOR(LOG10(ABS({column})))"
        longer = [f"ROUND({stored}, {digits - 1} - {places})" for digits in (7, 8, 9)]
        arms = [
            (f"{is_text} OR {printed} = {stored}", printed),
            *((f"CAST({each} AS FLOAT) = {stored}", each) for each in [printed, *longer]),
        ]
        is_bits = f"NOT {is_text} AND CONV(HEX(CONCAT({column})), 16, 10) = {stored}"
        return [(is_bits, stored), (self.matches(f"LOWER({tidy})", _NUMBER), case(arms, stored))]

    def moments(self, column: str, zoned: bool) -> Arms:
        """A TIMESTAMP is shown in the session's zone, and cannot be told from a DATETIME."""
        tidy = self.tidy(column)
        unzoned = "^.{10}([T ][0-9:]+([.][0-9]{1,6})?)?"
        local = f"CAST(REGEXP_SUBSTR({tidy}, '{unzoned}') AS DATETIME(6))"
        is_iso = self.matches(tidy, _ISO_MOMENT % f"[-+][01][0-9]{_MINUTES}")
        arms = [(f"{tidy} REGEXP ':.*[-+]'", f"{local} - INTERVAL RIGHT({tidy}, 6) HOUR_MINUTE")]
        if zoned:
            is_local = f"CONVERT_TZ({local}, @@time_zone, '+00:00') <> {local}"
            failure = self.failure("pyid3 needs time_zone to be +00:00 for ", tidy, "moment")
            arms.append((f"NOT {self.is_text(column)} AND {is_local}", failure))
        return [(f"{is_iso}\n  AND {local} IS NOT NULL", case(arms, local))]

    def zone(self, column: str) -> tuple[str, str]:
        has_zone, counts = super().zone(column)
        return has_zone, f"{counts} AND {self.is_text(column)}"

    def microseconds(self, time: Attribute, by_day: bool) -> str:
        moment = f"DATE({self.column(time)})" if by_day else self.column(time)
        return f"TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {moment})"

    def spans(self, column: str) -> Arms:
        tidy = self.tidy(column)
        hours, minutes, rest = (
            f"SUBSTRING_INDEX(SUBSTRING_INDEX(CONCAT({tidy}, ':0'), ':', {n}), ':', -1)"
            for n in (1, 2, 3)
        )
        microseconds = f"(ABS({hours}) * 60 + {minutes}) * 6e7\n  + ROUND({rest} * 1e6)"
        seconds = f"({microseconds}) / IF({tidy} LIKE '-%', -1e6, 1e6)"
        return [(self.matches(tidy, f"^-?{_CLOCK}$"), seconds)]


DATABASES: dict[str, type[Reading]] = {
    "sqlite": SQLite,
    "duckdb": DuckDB,
    "postgres": PostgreSQL,
    "mysql": MySQL,
}
