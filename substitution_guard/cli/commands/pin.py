"""`guardctl pin`."""

import click

from ...control.protocol import ResetPin
from ...storage.paths import Home
from ..client import Client
from ..secrets import read_new_pin


@click.group(epilog="Example: guardctl pin set")
def pin() -> None:
    """Manage the PIN that the guard asks for."""


@pin.command("set", epilog="Example: guardctl pin set")
@click.pass_obj
def set_pin(home: Home) -> None:
    """Set or change the PIN.

    Without a terminal it reads lines: the current PIN if there is one, then the new.
    """
    client = Client(home)
    client.authorise()
    client.set_pin(read_new_pin())
    click.echo("PIN set")


@pin.command(epilog="Example: guardctl pin clear")
@click.pass_obj
def clear(home: Home) -> None:
    """Remove the PIN. On a desktop an alarm then locks at once."""
    Client(home).set_pin(None)
    click.echo("PIN cleared")


@pin.command(epilog="Example: guardctl pin reset")
@click.pass_obj
def reset(home: Home) -> None:
    """Replace a forgotten PIN, on the strength of the system's own check.

    The screen locks. Unlock it with your password, and enter the new PIN again at the guard's
    prompt. In system mode, run this with sudo instead. On Android it asks for a fingerprint.
    """
    Client(home).ask(ResetPin(read_new_pin()), waits=True)
    click.echo("PIN set")
