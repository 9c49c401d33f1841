"""`guardctl undo`."""

import sys
import time
from collections.abc import Iterator

import click

from ...control import protocol
from ...engine.models import Owner
from ...errors import GuardError
from ...storage.packing import stored_owner
from ...storage.paths import Home
from ..client import Client
from ..options import duration_type
from ..views.output import echo_lines
from ..views.wording import local_time, maturity, printable


@click.command(epilog="Example: guardctl undo 3d")
@click.argument("ago", type=duration_type, required=False, metavar="[DURATION]")
@click.pass_obj
def undo(home: Home, ago: float | None) -> None:
    """Take the models back to how they were some days ago.

    It says what the latest snapshot that is at least DURATION old would change, and puts it back.
    That needs the PIN, and can itself be undone. Without DURATION it lists the snapshots.
    """
    client = Client(home)
    if ago is None:
        _list(client.ask(protocol.ListSnapshots()))
        return
    t, earlier = client.read_snapshot(ago)
    changes = _changes(stored_owner(client.read_models()), stored_owner(earlier))
    echo_lines([f"All that was learnt since {local_time(t)} will go.", *changes])
    if sys.stdin.isatty() and not click.confirm("Go on?", err=True):
        raise GuardError("nothing was undone")
    client.ask(protocol.Undo(t))
    click.echo(
        f"the models are as they were at {local_time(t)}; to take that back: guardctl undo 0h"
    )


def _list(times: list[int]) -> None:
    later = None
    for t in reversed(times):
        # In hours, unless that would name a later one.
        seconds = int(time.time() - t)
        is_apart = later is None or seconds // 3600 * 3600 > later
        how = f"guardctl undo {f'{seconds // 3600}h' if is_apart else f'{seconds}s'}"
        click.echo(f"{local_time(t)}  {how if seconds >= 0 else 'is later than the clock'}")
        later = seconds if seconds >= 0 else None
    if not times:
        click.echo("no snapshots yet; one is taken each day on which something is learnt")


def _changes(now: Owner, then: Owner) -> Iterator[str]:
    for name, group in now.groups.items():
        if (old := maturity(group.progress)) != (new := maturity(then.groups[name].progress)):
            yield f"  {name}: {old} -> {new}"
    for what, had, has in (
        ("the device ", then.devices(), now.devices()),
        ("", list(then.people.trusted), list(now.people.trusted)),
    ):
        yield from (f"  {what}{printable(n)} will be forgotten" for n in has if n and n not in had)
        yield from (
            f"  {what}{printable(n)} will be known again" for n in had if n and n not in has
        )
