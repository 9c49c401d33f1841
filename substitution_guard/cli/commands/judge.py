"""`guardctl score` and `guardctl replay`: judging traces, with nothing stored or locked."""

import sys
from collections.abc import Iterator

import click

from ...engine import policy
from ...engine.engine import Engine
from ...engine.reports import ReplayLines, describe_opinion
from ...events import Event
from ...storage.packing import stored_owner
from ...storage.paths import Home
from ...storage.traces.grain import finely_timed
from ...storage.traces.reader import read_trace
from ..client import Client
from ..options import profile_option, traces_argument
from ..own_profile import chosen_profile
from ..views.output import echo_json, json_option
from ..views.wording import printable


def read_behaviour(path: str) -> Iterator[Event]:

    return finely_timed(read_trace(path), path)


@click.command(epilog="Example: guardctl score --json visitor.jsonl")
@traces_argument
@profile_option
@json_option
@click.pass_obj
def score(home: Home, traces: tuple[str, ...], profile_name: str | None, as_json: bool) -> None:
    """Judge each trace as a whole, from 0 (a stranger) to 1 (you).

    Over 0.5 speaks for you. It needs only that some group has begun to learn.
    """

    profile = chosen_profile(home, profile_name)
    owner = stored_owner(Client(home).read_models())
    owner.train(profile)
    for path in traces:
        verdict = owner.score(owner.sample(read_behaviour(path)), profile)
        if as_json:
            groups = {name: describe_opinion(said) for name, said in verdict.groups.items()}
            echo_json({"trace": path, "score": verdict.score, "groups": groups})
        elif verdict.score is None:
            click.echo(f"none   {printable(path)} (nothing in it that a model can judge)")
        else:
            parts = ", ".join(f"{name} {said.u:.3f}" for name, said in verdict.groups.items())
            click.echo(f"{verdict.score:.3f}  {printable(path)} ({parts})")


@click.command(epilog="Example: guardctl replay --profile strict visitor.jsonl")
@traces_argument
@click.option("--learn", is_flag=True, help="Live the traces as one life, learning in memory.")
@profile_option
@json_option
@click.pass_obj
def replay(
    home: Home, traces: tuple[str, ...], learn: bool, profile_name: str | None, as_json: bool
) -> None:
    """Show what the guard would have done during each trace.

    Each starts as just after an unlock, and goes on after an alarm as if the PIN had been given.
    Nothing is stored or locked. With --learn they follow one another, in the order given.
    """

    profile = chosen_profile(home, profile_name)
    client = Client(home)
    owner, has_pin = stored_owner(client.read_models()), client.has_pin()
    owner.train(profile)
    life = Engine(owner, profile, learns=True) if learn else None
    for path in traces:
        engine = life or Engine(owner, profile, learns=False)
        engine.set_has_pin(has_pin)
        lines = ReplayLines(engine, path)
        updates = alarms = 0
        lowest = 1.0
        events = read_behaviour(path)
        for update, action in policy.replay(engine, events):
            updates, alarms = updates + 1, alarms + (action is not None)
            lowest = min(lowest, update.confidence)
            if as_json:
                if learn:  # It remembers each silent group's progress, which learning changes.
                    lines = ReplayLines(engine, path)
                sys.stdout.write(lines.line(update, action))  # `click.echo` would flush it.
            elif action and update.cause:
                click.echo(
                    f"t={update.t:.3f}  {action} at {update.confidence:.2f}: {update.cause.reason}"
                )
        if learn:
            owner.train(profile)
        if not updates:
            click.echo(f"{printable(path)}: nothing in it that a model can judge", err=True)
        elif not as_json:
            click.echo(f"{printable(path)}: alarms {alarms}, lowest confidence {lowest:.2f}")
