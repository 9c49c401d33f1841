"""`guardctl shell`."""

import os
import sys

import click

from ...errors import BadInput
from ...platforms.android.shell.wrapper import run_guarded
from ...storage.paths import Home


@click.command(
    epilog="Example: guardctl shell -- bash --login",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("program", nargs=-1, type=click.UNPROCESSED)
@click.pass_obj
def shell(home: Home, program: tuple[str, ...]) -> None:
    """Run a shell that the guard can hear and block, in Termux.

    The guard is told when a key is pressed, never which, and nothing of password prompts or
    pastes. PROGRAM defaults to $SHELL, and its exit status becomes this command's.
    """
    if not (os.isatty(0) and os.isatty(1)):
        raise BadInput("guardctl shell needs a terminal for its input and its output")
    sys.exit(run_guarded(home, program or (os.environ.get("SHELL") or "sh",)))
