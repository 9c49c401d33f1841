"""The two commands that only a Linux desktop's units run. A phone lacks their libraries."""

import click

from ...storage.paths import Home
from ..options import verbose_option


@click.command(hidden=True, epilog="Example: guardctl agent")
@verbose_option
@click.pass_obj
def agent(home: Home, verbose: bool) -> None:
    """Serve system mode from inside the session: focus, prompts and lockers."""
    from ...platforms.linux.system_mode.agent import run_agent

    run_agent(home, verbose)


@click.command(hidden=True, epilog="Example: guardctl stopped")
@click.pass_obj
def stopped(home: Home) -> None:
    """Lock the session, if the unit that has just stopped was guarding it."""
    from ...platforms.linux.after_stop import lock_after_stop

    lock_after_stop(home)
