"""`guardctl pause`, `guest` and `guardctl resume`."""

import time

import click

from ...control import protocol
from ...storage.paths import Home
from ..client import Client
from ..options import duration_type


@click.command(epilog="Example: guardctl pause 30m")
@click.argument("duration", type=duration_type, default="15m", metavar="[DURATION]")
@click.pass_obj
def pause(home: Home, duration: float) -> None:
    """Stop reading input for a while.

    DURATION is 15m unless given, and 24h at most. Nothing is judged or learnt meanwhile. To
    lend the machine, `guardctl guest` is safer. It needs the PIN.
    """
    Client(home).ask(protocol.Pause(duration))
    click.echo(f"paused until {_end_of(duration)}")


@click.command(epilog="Example: guardctl guest 30m")
@click.argument("duration", type=duration_type, metavar="DURATION")
@click.pass_obj
def guest(home: Home, duration: float) -> None:
    """Lend the machine, until DURATION is up or it is locked.

    Nothing is judged or learnt, but protected applications stay behind the PIN, and a tether
    still locks. It needs the PIN, and DURATION is 24h at most.
    """
    Client(home).ask(protocol.Guest(duration))
    click.echo(f"lent until {_end_of(duration)}, or the next lock")


def _end_of(duration: float) -> str:
    return time.strftime("%a %H:%M", time.localtime(time.time() + duration))


@click.command(epilog="Example: guardctl resume")
@click.pass_obj
def resume(home: Home) -> None:
    """End a pause, a guest's time or a drill.

    It also stops learning whoever `people add` began to, and ends the hour for which some typing
    is accepted after three false alarms.
    """
    click.echo(Client(home).ask(protocol.Resume())["state"])
