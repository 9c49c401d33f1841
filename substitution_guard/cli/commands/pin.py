"""`guardctl pin`, and asking for the PIN before a command changes what the guard trusts."""

import sys

import click

from ...errors import BadInput
from ...storage.paths import Home
from ...storage.pin import check_pin_form, why_guessable
from ..store_client import StoreClient
from ..views.output import echo_error
from ..views.wording import printable


def open_store(home: Home) -> StoreClient:
    def warn(notice: str) -> None:
        click.echo(f"guardctl: {printable(notice)}", err=True)

    return StoreClient(home, lambda: read_secret("Current PIN"), warn)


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


@click.group(epilog="Example: guardctl pin set")
def pin() -> None:
    """Manage the PIN that answers a challenge."""


@pin.command("set", epilog="Example: guardctl pin set")
@click.pass_obj
def set_pin(home: Home) -> None:
    """Set or change the PIN.

    Without a terminal it reads lines: the current PIN if there is one, then the new.
    """
    client = open_store(home)
    client.authorise()
    client.set_pin(read_new_pin())
    click.echo("PIN set")


@pin.command(epilog="Example: guardctl pin clear")
@click.pass_obj
def clear(home: Home) -> None:
    """Remove the PIN. On a desktop an alarm then locks at once."""
    open_store(home).set_pin(None)
    click.echo("PIN cleared")


@pin.command(epilog="Example: guardctl pin reset")
@click.pass_obj
def reset(home: Home) -> None:
    """Replace a forgotten PIN, on the strength of the system's own check.

    The screen locks. Unlock it with your password, and enter the new PIN again at the guard's
    prompt. In system mode, run this with sudo instead. On Android it asks for a fingerprint.
    """
    open_store(home).ask("reset_pin", new=read_new_pin(), patience=None)
    click.echo("PIN set")
