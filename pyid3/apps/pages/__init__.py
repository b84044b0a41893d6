"""The HTML of lessons, browsing and the report. Every value in a template is escaped."""

from collections.abc import Iterable
from functools import cache

import jinja2

from pyid3.errors import printable
from pyid3.plan.picture import class_colour


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def class_colours(classes: Iterable[object]) -> dict[str, str]:
    return {printable(label): class_colour(index) for index, label in enumerate(classes)}


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("pyid3.apps", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
