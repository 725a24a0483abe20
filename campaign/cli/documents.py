"""What the commands that read documents share."""

from collections.abc import Callable
from typing import Any

import click

from campaign.cli.common import encoding_option

PATHS = click.Path(exists=True, allow_dash=True)

_OPTIONS = (
    encoding_option,
    click.option("--record", metavar="TAG", help="The tag of a record, in SGML or XML that does not use <DOC>."),
    click.option(
        "--id-field",
        metavar="NAME",
        help="The tag, attribute, key or column with the id; or @file for the file's name, or @position to count.",
    ),
    click.option("--exclude", metavar="PATTERN", multiple=True, help="Files to pass over in folders and archives."),
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that fill `ReadOptions`, under the same names."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
