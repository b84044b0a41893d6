"""Saving and loading models. `prolog/pyid3/data/model.pl` checks what is read."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from pyid3.data.raw import Conventions
from pyid3.data.read import decoded, read_bytes
from pyid3.data.schema import Attribute, Schema
from pyid3.engine.bridge import call, parsed
from pyid3.errors import DataError, TermSyntaxError
from pyid3.files import PathLike, write_atomically
from pyid3.model import LabelType, Model, option_values
from pyid3.terms import Term, Written
from pyid3.terms.printer import format_term

FORMAT_VERSION = 1


def save_model(model: Model, path: PathLike) -> None:
    write_atomically(path, model_file_text(model))


def model_file_text(model: Model) -> str:
    inputs = None if model.input_names == tuple(model.schema.names) else model.input_names
    reading = _option_terms(
        {**asdict(model.conventions), "labels": model.label_type, "inputs": inputs}
    )
    clauses = [
        Term("pyid3_model", FORMAT_VERSION),
        *(attribute.term() for attribute in model.schema.attributes),
        model.schema.target.term("target"),
        Term("options", _option_terms({**model.options, "background": None})),
        *([Term("reading", reading)] if reading else []),
        parsed(model.body) if model.is_rule_list else Term("tree", parsed(model.body)),
    ]
    return "".join(f"{format_term(each, indent=True)}.\n" for each in clauses)


def is_model_file(path: PathLike) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return re.search(rb"^\W*pyid3_model\(", file.read(10_000), re.MULTILINE) is not None


def load_model(path: PathLike, background: PathLike | None = None) -> Model:
    """`background` is code, so only the caller may name it, and never the file."""
    from pyid3.terms.parser import parse_terms

    source = str(path)
    text = decoded(read_bytes(Path(path)), source)
    try:
        clauses = parse_terms(text, source)
    except TermSyntaxError as error:
        error.args = (
            f"{error}\nThis is not a whole pyid3 model; `pyid3 learn DATA -o FILE` saves one.",
        )
        raise
    body, options = call("models", "checked_model", clauses, source, outputs=2)
    attributes = [Attribute.from_term(each) for each in _named(clauses, "attribute", 2)]
    [target] = _named(clauses, "target", 2)
    reading = option_values(
        [item for each in _named(clauses, "reading", 1) for item in _items(each)]
    )
    if reading.get("labels") not in (None, *get_args(LabelType)):
        raise DataError(f"{source}: {reading['labels']!r} is no type of label")

    def words(name: str) -> tuple[str, ...] | None:
        if not isinstance(reading.get(name, []), list):
            raise DataError(f"{source}: {name}(...) must hold a list")
        return tuple(map(str, reading[name])) if name in reading else None

    given = {
        **option_values(options),
        "background": background and str(Path(background).absolute()),
    }
    return Model(
        Schema(tuple(attributes), Attribute.from_term(target)),
        Written(body),
        {name: value for name, value in given.items() if value is not None},
        Conventions(words("missing"), reading.get("decimal"), reading.get("date_order")),
        reading.get("labels"),
        words("inputs"),
    )


def _named(terms: list[Any], name: str, arity: int) -> list[Term]:
    return [t for t in terms if isinstance(t, Term) and (t.name, len(t.args)) == (name, arity)]


def _items(term: Term) -> list[Any]:
    return term.args[0] if isinstance(term.args[0], list) else []


def _option_terms(options: dict[str, Any]) -> list[Term]:
    return [Term(name, value) for name, value in options.items() if value is not None]
