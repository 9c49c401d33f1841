"""Printing for people and for programs."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import click

from .layout import WIDTH, is_live_terminal, wrapped
from .widths import wrap
from .wording import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def echo_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def echo_wrapped(text: str) -> None:
    echo_lines(wrapped(text))


def echo_error(message: str) -> None:
    """A log gets each line whole. An indented one is a command, to be copied in one piece."""
    for line in map(printable, message.split("\n")):
        if line.startswith(" "):
            click.echo(line, err=True)
        elif sys.stderr.isatty():
            click.echo(wrapped_error(f"guardctl: {line}"), err=True)
        else:
            click.echo(f"guardctl: {line}", err=True)


def wrapped_error(line: str) -> str:
    """No word is broken, since it may be a path to copy."""
    return "\n".join(wrap(printable(line), WIDTH, subsequent_indent="  ", break_long_words=False))


@contextmanager
def live_screen() -> Iterator[Callable[[Sequence[str]], None]]:
    """Yield a function that shows a frame: in place on a terminal, and else each after the last."""
    if not is_live_terminal():
        yield lambda lines: echo_lines([*lines, ""])
        return

    def show(lines: Sequence[str]) -> None:
        height = os.get_terminal_size().lines or 24
        shown = lines[:height]
        # Clearing line by line, and last of all below, does not flicker.
        text = "\n".join(f"\x1b[2K{line}" for line in shown)
        below = "\n\x1b[J" if len(shown) < height else ""
        click.echo(f"\x1b[H{text}{below}", nl=False)

    # The alternate screen, with no cursor and no wrapping.
    click.echo("\x1b[?1049h\x1b[?25l\x1b[?7l", nl=False)
    try:
        yield show
    finally:
        with suppress(OSError):  # The terminal may have been closed.
            click.echo("\x1b[?7h\x1b[?25h\x1b[?1049l", nl=False)
