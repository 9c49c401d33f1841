"""`guardctl report`."""

import time
from pathlib import Path

import click

from ...platforms.host.checks import daemon_status
from ...storage.inventory import inventory
from ...storage.paths import Home
from ..client import Client
from ..own_profile import in_force
from ..views.output import echo_json, json_option
from ..views.report_page import report_page
from ..views.wording import printable
from ..writing import write_privately


@click.command(epilog="Example: guardctl report ~/guard.html")
@click.argument(
    "file",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="guard-report.html",
)
@json_option
@click.pass_obj
def report(home: Home, file: Path, as_json: bool) -> None:
    """Write a page on your days, visits and all that is stored.

    FILE is guard-report.html unless given, or - for stdout. Only you can read it, and it has no
    script and fetches nothing. --json prints its facts instead.
    """
    client = Client(home)
    contents, past = client.read_models(), client.past()
    profile, source = in_force(client)
    status = daemon_status(home)
    facts = {
        "t": time.time(),
        "state": status["state"] if status else "not running",
        "profile": source,
        "thresholds": profile.policy.model_dump(include={"challenge_below", "lock_below"}),
        "alarms": past.alarms,
        "visits": past.visits,
        "journal": past.journal_proper,
        "stored": inventory(contents, past, client.has_pin()),
        "files": [str(path.absolute()) for path in (home.store, home.history)],
    }
    if as_json:
        echo_json(facts)
    elif str(file) == "-":
        click.echo(report_page(facts, past).encode(), nl=False)
    else:
        write_privately(file, report_page(facts, past).encode())
        click.echo(printable(str(file.absolute())))
