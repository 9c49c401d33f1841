"""`guardctl demo`."""

import time
from dataclasses import asdict

import click

from ...evaluation.demo import OWNERS_KEYS, TAUGHT_KEYS, play
from ...profile.files import load_profile
from ..options import complete_profile
from ..views.layout import gauge, is_live_terminal, styled
from ..views.output import echo_json, echo_lines, echo_wrapped, json_option
from ..views.wording import counted
from .history import reason_lines

# Seconds between rows on a terminal, so that the fall can be watched.
PACE = 0.25
OWNERS_ROWS = 6


@click.command(epilog="Example: guardctl demo --profile strict")
@click.option(
    "--profile",
    "profile_name",
    default="balanced",
    show_default=True,
    metavar="NAME_OR_FILE",
    shell_complete=complete_profile,
    help="The profile to judge by.",
)
@json_option
def demo(profile_name: str, as_json: bool) -> None:
    """Watch a generated intruder take over from a generated owner.

    It needs no desktop and no data, and reads, stores and locks nothing.
    """

    profile = load_profile(profile_name)
    if as_json:
        echo_json({"generated": True, "steps": [asdict(step) for step in play(profile)]})
        return
    below = profile.policy.challenge_below
    echo_wrapped(
        f"Both people here are generated, and the engine is the real one. It learns "
        f"{TAUGHT_KEYS:,} of the owner's keys, then watches a later sitting. "
        f"The {profile_name} profile challenges at a confidence below {below:g}, marked |."
    )
    click.echo(styled("\nWho       Keys  Confidence", bold=True))
    steps = list(play(profile))
    every = OWNERS_KEYS // OWNERS_ROWS
    shown = 0
    for step in steps:
        if step.who == "owner" and not step.alarm and step.keys < shown + every:
            continue
        shown = step.keys
        row = f"{step.who:<8}  {step.keys:>4}  {step.confidence:.2f} "
        row += gauge(step.confidence, below, 40)
        click.echo(styled(f"{row} {step.alarm['action']}", "red") if step.alarm else row)
        time.sleep(PACE * is_live_terminal())

    false_alarms = sum(bool(step.alarm) for step in steps if step.who == "owner")
    click.echo(f"\nThe owner met {counted(false_alarms, 'alarm')} in {OWNERS_KEYS} keys.")
    if steps and steps[-1].who == "intruder" and (alarm := steps[-1].alarm):
        click.echo(f"The intruder met a {alarm['action']} after {steps[-1].keys} keys.\n")
        echo_lines(reason_lines(alarm))
    else:
        click.echo("The intruder was not stopped.")
    click.echo()
    echo_wrapped(
        "Generated people are easier to tell apart than real ones: docs/results.md has the "
        "measured figures. To guard this machine: guardctl setup"
    )
