"""Saving and loading models. Prolog writes their text, and checks what is read."""

import os
from pathlib import Path
from typing import Any, get_args

from pyid3.bridge import call
from pyid3.data.formats import decoded, read_bytes
from pyid3.data.profile import Spread
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Schema
from pyid3.errors import DataError, TermSyntaxError, foreign_model
from pyid3.files import PathLike, holds, write_atomically
from pyid3.model import LabelType, Model, made_body, option_values
from pyid3.terms import Term, Written

_CHOICES = ("decimal", "date_order", "last_year", "version")
_TEXTS = ("weight", "as_of")
_LISTS = [name for name in vars(Conventions()) if name not in (*_CHOICES, *_TEXTS, "bounds")]


def save_model(model: Model, path: PathLike) -> None:
    write_atomically(path, model_file_text(model))


def model_file_text(model: Model) -> str:
    return str(call("models", "model_file_text", model.term_to_store()))


def is_model_file(path: PathLike) -> bool:
    return holds(path, "model")


def load_model(path: PathLike, background: PathLike | None = None) -> Model:
    """`background` is code, so only the caller may name it, and never the file."""
    from pyid3.terms.parser import parse_terms

    if not isinstance(path, str | os.PathLike):
        raise foreign_model(path)
    source = str(path)
    content, advice = read_bytes(Path(path)), "`pyid3 learn DATA -o FILE` saves one"
    if content.startswith(b"\x80"):
        advice = "it looks like a pickle, so load it in Python and pass it to `from_sklearn`"
    try:
        clauses = parse_terms(decoded(content, source).text, source)
    except TermSyntaxError as error:
        error.args = (f"{error}\nThis is not a whole pyid3 model; {advice}.",)
        raise
    except DataError:
        raise DataError(f"{source} is not text, and so is not a pyid3 model; {advice}") from None
    option_terms, text = call("models", "checked_model", clauses, source, outputs=2)
    options, body = option_values(option_terms), Written(text)
    attributes = [Attribute.from_term(each) for each in _named(clauses, "attribute", 2)]
    [target] = _named(clauses, "target", 2)
    items = options.pop("reading", [])
    reading = option_values(items if isinstance(items, list) else [])
    if reading.get("labels") not in (None, *get_args(LabelType)):
        raise DataError(f"{source}: {reading['labels']!r} is no type of label")

    def listed(name: str) -> tuple[Any, ...]:
        if not isinstance(reading.get(name, []), list):
            raise DataError(f"{source}: {name}(...) must hold a list")
        return tuple(reading.get(name, ()))

    def bound(item: object) -> tuple[str, str]:
        match item:
            case [str(column), str(text)]:
                return column, text
        raise DataError(f"{source}: expected [Column, Bound] in bounds(...), found {item!r}")

    if background:
        options["background"] = str(Path(background).absolute())
        version = call("models", "background_version", options["background"])
        body = made_body("with_background", version, body)
    words = {name: tuple(map(str, listed(name))) for name in _LISTS if name in reading}
    conventions: Any = words | {name: reading[name] for name in _CHOICES if name in reading}
    conventions |= {name: str(reading[name]) for name in _TEXTS if name in reading}
    return Model(
        Schema(tuple(attributes), Attribute.from_term(target)),
        body,
        options,
        Conventions(**conventions, bounds=tuple(map(bound, listed("bounds"))) or None),
        reading.get("labels"),
        tuple(map(str, listed("inputs"))) if "inputs" in reading else None,
        tuple(Spread.from_term(each, source) for each in listed("spreads")),
        listed("one_hot"),
    )


def _named(terms: list[Any], name: str, arity: int) -> list[Term]:
    return [t for t in terms if isinstance(t, Term) and (t.name, len(t.args)) == (name, arity)]
