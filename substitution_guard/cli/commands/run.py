"""`guardctl run`."""

import sys

import click

from ...control.protocol import UseProfile
from ...daemon.main import run_daemon
from ...errors import GuardError
from ...platforms.host.checks import daemon_status
from ...profile.files import load_profile
from ...storage.paths import Home
from ..client import Client
from ..options import profile_option, verbose_option


@click.command(epilog="Example: guardctl run --profile observe")
@profile_option
@verbose_option
@click.option("--system", "owner", metavar="OWNER", help="Be system mode's service for this user.")
@click.pass_obj
def run(home: Home, profile_name: str | None, verbose: bool, owner: str | None) -> None:
    """Run the guard in the foreground.

    Once a PIN is set, --profile asks for it, and that profile stays approved until the next
    `profile use`. Once it is guarding, stopping it locks the screen.
    """
    if owner is not None:
        home = Home.of_system(owner)
    elif home.system_owner is not None:
        raise GuardError("system mode is installed, so its service is the guard: guardctl status")
    # If a guard already runs, approving the profile would change that one.
    elif profile_name is not None and sys.stdin.isatty() and daemon_status(home) is None:
        Client(home).ask(UseProfile(load_profile(profile_name).model_dump(), profile_name))
    run_daemon(home, profile_name, verbose)
