"""Options, arguments and types of value that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import click
from click.shell_completion import CompletionItem

from ..durations import seconds
from ..shipped import shipped

Value = TypeVar("Value")


def parsed_by(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Debian 13's click would drop a `ValueError`'s message, which says what was expected."""

    @wraps(parse)
    def convert(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return convert


duration_type = parsed_by(seconds)


def complete_profile(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    names = sorted(path.stem for path in shipped("profiles").glob("*.yaml"))
    matching = [CompletionItem(name) for name in names if name.startswith(start)]
    return matching or [CompletionItem(start, type="file")]


profile_option = click.option(
    "--profile",
    "profile_name",
    metavar="NAME_OR_FILE",
    shell_complete=complete_profile,
    help="observe, relaxed, balanced, strict or a file. Default: yours, else balanced.",
)


verbose_option = click.option("--verbose", "-v", is_flag=True, help="Log more, but never input.")
traces_argument = click.argument(
    "traces", nargs=-1, required=True, type=click.Path(), metavar="TRACE..."
)
