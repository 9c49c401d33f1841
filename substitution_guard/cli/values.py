"""Types for the values of options and arguments."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import click

from ..durations import seconds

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
