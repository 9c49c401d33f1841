"""`guardctl run`, and the two commands that only the systemd units call."""

import click

from ...storage.paths import Home
from ..resident import be_agent, be_guard
from .profile import profile_option

verbose_option = click.option("--verbose", "-v", is_flag=True, help="Log more, but never input.")


@click.command(epilog="Example: guardctl run --profile observe")
@profile_option
@verbose_option
@click.option("--system", "owner", metavar="OWNER", help="Be system mode's service for this user.")
@click.pass_obj
def run(home: Home, profile_name: str | None, verbose: bool, owner: str | None) -> None:
    """Run the guard in the foreground."""
    be_guard(home, profile_name, verbose, owner)


@click.command(hidden=True, epilog="Example: guardctl agent")
@verbose_option
@click.pass_obj
def agent(home: Home, verbose: bool) -> None:
    """Serve system mode from inside the session: focus, prompts and lockers."""
    be_agent(home, verbose)


@click.command(hidden=True, epilog="Example: guardctl stopped")
@click.pass_obj
def stopped(home: Home) -> None:
    """Lock the session, if the unit that has just stopped was guarding it."""
    from ...platforms.linux.lifecycle.after_stop import lock_after_stop

    lock_after_stop(home)
