"""`guardctl run`, and the two commands that only the systemd units call."""

import sys

import click

from ..errors import GuardError
from ..platforms.host.memory import stay_lean
from ..storage.paths import Home
from .profile import chosen_profile, profile_option

verbose_option = click.option("--verbose", "-v", is_flag=True, help="Log more, but never input.")


@click.command(epilog="Example: guardctl run --profile observe")
@profile_option
@verbose_option
@click.option("--system", "owner", metavar="OWNER", help="Be system mode's service for this user.")
@click.pass_obj
def run(home: Home, profile_name: str | None, verbose: bool, owner: str | None) -> None:
    """Run the guard in the foreground."""
    stay_lean()
    from ..daemon.main import run_daemon
    from .pin import open_store

    if owner is not None:
        home = Home.of_system(owner)
    elif home.system_owner is not None:
        raise GuardError("system mode is installed, so its service is the guard: guardctl status")
    elif profile_name is not None and sys.stdin.isatty():
        client = open_store(home)
        if client.profile_in_force() is None:  # Else it would change the guard that already runs.
            client.use_profile(chosen_profile(home, profile_name).model_dump(), profile_name)
    run_daemon(home, profile_name, verbose)


@click.command(hidden=True, epilog="Example: guardctl agent")
@verbose_option
@click.pass_obj
def agent(home: Home, verbose: bool) -> None:
    """Serve system mode from inside the session: focus, prompts and lockers."""
    stay_lean()
    from ..platforms.linux.system_mode.agent import run_agent

    run_agent(home, verbose)


@click.command(hidden=True, epilog="Example: guardctl stopped")
@click.pass_obj
def stopped(home: Home) -> None:
    """Lock the session, if the unit that has just stopped was guarding it."""
    from ..platforms.linux.after_stop import lock_after_stop

    lock_after_stop(home)
