"""`guardctl pause` and `guardctl resume`."""

import time

import click

from ..durations import seconds
from ..storage.paths import Home
from .pin import open_store


@click.command(epilog="Example: guardctl pause 30m")
@click.argument("duration", type=seconds, default="15m", metavar="[DURATION]")
@click.pass_obj
def pause(home: Home, duration: float) -> None:
    """Stop reading input for a while, as when you lend the machine.

    DURATION is 15m unless given, and 24h at most. Nothing is judged or learnt meanwhile.
    """
    open_store(home).ask("pause", seconds=duration)
    click.echo(f"paused until {time.strftime('%a %H:%M', time.localtime(time.time() + duration))}")


@click.command(epilog="Example: guardctl resume")
@click.pass_obj
def resume(home: Home) -> None:
    """End a pause, a drill or a back-off."""
    click.echo(open_store(home).ask("resume")["state"])
