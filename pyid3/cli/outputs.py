"""The check that each command makes of its output, before it starts work."""

import click

from pyid3.files import check_output

_INPUTS = ("data", "model_file", "test", "background", "pruning_set")


def command_inputs(but: str = "") -> list[str]:
    """The files that the running command was told to read."""
    given = click.get_current_context().params
    return [*given["load"], *(given[name] for name in _INPUTS if name != but and given.get(name))]


def will_write(output: str | None, kind: str) -> None:
    check_output(output, kind, command_inputs())
