"""`guardctl require` and `guardctl lock`."""

import click

from ...control import protocol
from ...control.client import request
from ...errors import GuardError
from ...platforms.host.programs import become
from ...storage.paths import Home


@click.command(
    epilog="Example: guardctl require -- pass show bank",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="[-- COMMAND...]")
@click.option("--fresh", is_flag=True, help="Always ask.")
@click.pass_obj
def require(home: Home, command: tuple[str, ...], fresh: bool) -> None:
    """Succeed only for the owner, asking if need be.

    Given a COMMAND, run it only then. If it asks and the PIN is not given, the screen locks. It
    fails with 3 if the guard is not running, and with 1 if the screen is locked, or it would ask
    but there is no PIN or the profile only observes.
    """
    request(home, protocol.Require(fresh), patience=None)
    if command:
        become(command)


@click.command(epilog="Example: guardctl lock")
@click.pass_obj
def lock(home: Home) -> None:
    """Lock the screen now, and make sure of it. It needs no PIN."""
    if not request(home, protocol.Lock(), patience=None):
        raise GuardError("nothing locked. For the fix:\n  guardctl doctor")
