"""Reading a PIN: at a terminal with nothing shown, or else as a line on stdin."""

import sys

import click

from ..errors import BadInput
from ..storage.pin import check_pin_form, why_guessable
from .views.output import echo_error


def read_secret(prompt: str) -> str | None:
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    return sys.stdin.readline().rstrip("\r\n") or None


def read_new_pin() -> str:
    new = read_secret("New PIN") or ""
    check_pin_form(new)
    if read_secret("New PIN again") not in (new, None):
        raise BadInput("the two PINs differ")
    if why := why_guessable(new):
        echo_error(f"this PIN is easy to guess: {why}. To change it: guardctl pin set")
    return new
