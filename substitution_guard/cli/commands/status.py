"""`guardctl status`."""

from collections.abc import Callable
from contextlib import suppress

import click

from ...storage.paths import Home
from ..streams import sleep_while_read
from ..views.output import json_option, live_screen
from ..views.status import screen, status_or_fault, status_text

REFRESH = 1.0


@click.command(epilog="Example: guardctl status --watch")
@click.option("--watch", "-w", is_flag=True, help="Keep it up to date, until Ctrl-C.")
@click.option("--line", is_flag=True, help="Print one line, for polybar or tmux.")
@click.option("--waybar", is_flag=True, help="Print that line as waybar's JSON.")
@json_option
@click.pass_obj
def status(home: Home, watch: bool, line: bool, waybar: bool, as_json: bool) -> None:
    """Show what the guard thinks now.

    Confidence runs from 0 (a stranger) to 1 (you). Each group is a kind of behaviour, such as
    typing, and its 0.5 argues neither way.

    --line prints a few words, such as `guarding 0.98`, `guarding 0.53 unverified`, `learning 42%`,
    `blind !` or `guard off`. A ! means that there is a notice to read here. It exits with 0 even
    if the guard is down, since a bar hides a command that fails. waybar's CSS class is the state,
    or `blind`, `off` or `unreachable`.
    """
    if line + waybar + as_json > 1:
        raise click.UsageError("give only one of --line, --waybar and --json")
    form = "line" if line else "waybar" if waybar else "json" if as_json else ""
    if watch and not form:
        _watch(home)
    else:
        _print_changes(lambda: status_text(home, form), watch)


def _print_changes(read: Callable[[], str], watch: bool) -> None:
    click.echo(shown := read())
    with suppress(KeyboardInterrupt):
        while watch:
            sleep_while_read(REFRESH)
            if (text := read()) != shown:
                click.echo(shown := text)


def _watch(home: Home) -> None:
    with suppress(KeyboardInterrupt), live_screen() as show:
        while True:
            show(screen(status_or_fault(home), with_recent=True))
            sleep_while_read(REFRESH)
