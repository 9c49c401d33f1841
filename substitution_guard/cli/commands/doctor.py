"""`guardctl doctor`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from ...platforms.host.checks import Check
from ...storage.paths import Home
from ..checks import examine
from ..first_run import walk_through
from ..views.layout import styled, wrapped
from ..views.output import echo_json, echo_lines, json_option
from ..views.wording import printable

_MARGIN = " " * 6


@click.command(epilog="Example: guardctl doctor --lock")
@click.option("--lock", is_flag=True, help="Really lock the screen.")
@click.option("--prompt", is_flag=True, help="Really show the desktop's PIN prompt.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="On a phone, try everything with your help, and write a report with nothing private.",
)
@json_option
@click.pass_context
def doctor(
    context: click.Context, lock: bool, prompt: bool, report: Path | None, as_json: bool
) -> None:
    """Check what works here, and say how to fix what does not.

    Unless asked to, it shows no prompt and locks nothing. The exit status is 1 if something
    fails that the guard cannot work without.
    """
    home: Home = context.obj
    if report is None:
        checks = examine(home, tries_lock=lock, tries_prompt=prompt)
    else:
        checks = walk_through(home, report)
    is_well = all(check.ok for check in checks if check.needed)
    if as_json:
        echo_json({"ok": is_well, "checks": [asdict(check) for check in checks]})
    else:
        echo_lines(line for check in checks for line in _lines(check))
    context.exit(0 if is_well else 1)


def _lines(check: Check) -> Iterator[str]:
    failure = ("FAIL", "red") if check.needed else ("warn", "yellow")
    word, colour = ("ok", "green") if check.ok else failure
    first, *rest = wrapped(f"{check.name}: {check.detail}", _MARGIN)
    yield styled(word, colour, bold=True) + first[len(word) :]
    yield from rest
    if check.fix and not check.ok:
        advice, *commands = check.fix.split("\n")
        yield from wrapped(advice, f"{_MARGIN}Fix: ")
        # To be copied, so in one piece.
        yield from (f"{_MARGIN}     {printable(command)}" for command in commands)
