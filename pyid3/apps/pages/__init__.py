"""The HTML of lessons, browsing and the report. Every value in a template is escaped."""

from collections.abc import Iterable

import jinja2

from pyid3.errors import printable
from pyid3.plan.outline import class_colour

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("pyid3.apps", "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def class_colours(classes: Iterable[object]) -> dict[str, str]:
    return {printable(label): class_colour(index) for index, label in enumerate(classes)}
