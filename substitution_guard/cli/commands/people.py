"""`guardctl people`: who is trusted besides the owner."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from ...control import protocol
from ...engine.models import Owner
from ...engine.people import DAYS_TO_TRUST, HANDS, OWNER, PEOPLE, People
from ...errors import BadInput, GuardError, NotRunning, suggest
from ...groups.group import Group
from ...storage.packing import stored_owner, with_models
from ...storage.paths import Home
from ...storage.store import Contents
from ..client import Client
from ..views.layout import table
from ..views.output import echo_json, echo_lines, echo_wrapped, json_option
from ..views.wording import maturity, printable

LOSES_SNAPSHOTS = "This also deletes every copy that `guardctl undo` could go back to. Go on?"


@click.group(invoke_without_command=True, epilog="Example: guardctl people add Sam")
@json_option
@click.pass_context
def people(context: click.Context, as_json: bool) -> None:
    """List, add or remove trusted people.

    Ways of typing that you have given the PIN for are listed too, and trusted from the third day.
    """
    if context.invoked_subcommand is not None:
        return
    listed = describe(stored_owner(Client(context.obj).read_models()))
    if as_json:
        echo_json(listed)
        return
    rows = [
        [printable(one["name"]), _standing(one), _learnt(one["groups"])]
        for one in listed["people"] + listed["not_yet_trusted"]
    ]
    echo_lines(table(["Name", "Trusted", "Learnt"], rows))


@people.command(epilog="Example: guardctl people add Sam")
@click.argument("name")
@click.option("--from", "way", metavar="WAY", help="Name one of the listed ways of typing.")
@click.pass_obj
def add(home: Home, name: str, way: str | None) -> None:
    """Trust a second person, and learn them now. It needs the PIN.

    Whoever uses the machine next is learnt as NAME, and not judged, until their typing is known or
    they leave. Run it again to go on with that.
    """
    client = Client(home)

    def trust(known: People) -> None:
        ways = [listed for listed, person in known.items() if person.days]
        if way is not None and way not in ways:
            raise BadInput(f"no way of typing is called {printable(way)}; see `guardctl people`")
        known.add(name, way)

    owner = _change(client, "trust", trust)
    name = owner.people.spelt(name)
    if way is not None or owner.people[name].groups["typing"].progress >= 1:
        click.echo(f"{name} is trusted")
        return
    with suppress(NotRunning):
        client.ask(protocol.Introduce(name))
        echo_wrapped(
            f"{name} is trusted. Hand over now: whoever is here is learnt as {name}, for about "
            "3,000 keys or until they leave. To stop sooner: guardctl resume"
        )
        return
    echo_wrapped(f"{name} is trusted. To learn them, run this again while the guard is running.")


@people.command(epilog="Example: guardctl people remove Sam")
@click.argument("name")
@click.pass_obj
def remove(home: Home, name: str) -> None:
    """Forget a person or a way of typing. It needs the PIN.

    The snapshots hold them too, so those are deleted.
    """

    def forget(known: People) -> None:
        if known.pop(known.spelt(name), None) is None:
            advice = suggest(name, known) if known else "nobody has been added"
            raise BadInput(f"there is no {printable(name)} to remove; {advice}")

    if sys.stdin.isatty() and not click.confirm(LOSES_SNAPSHOTS, err=True):
        raise GuardError("nobody was removed")
    _change(Client(home), "forget", forget)
    click.echo(f"forgotten: {name}")


def describe(owner: Owner) -> dict[str, list[dict[str, Any]]]:
    def one(name: str, kind: str, groups: dict[str, Group], days: int = 0) -> dict[str, Any]:
        progress = {group: groups[group].progress for group in HANDS}
        return {"name": name, "kind": kind, "days": days, "groups": progress}

    others = {
        name: one(name, "way" if person.days else "person", person.groups, len(person.days))
        for name, person in owner.people.items()
    }
    trusted = [others.pop(name) for name in owner.people.trusted]
    return {
        "people": [one(OWNER, "owner", owner.groups), *trusted],
        "not_yet_trusted": list(others.values()),
    }


def _change(client: Client, why: protocol.ModelChange, change: Callable[[People], None]) -> Owner:
    def changed(contents: Contents) -> Contents:
        change((owner := stored_owner(contents)).people)
        return with_models(contents, owner, [PEOPLE])

    return stored_owner(client.change_models(why, changed))


def _standing(one: dict[str, Any]) -> str:
    if one["kind"] != "way":
        return "yes"
    is_trusted = one["days"] >= DAYS_TO_TRUST
    return "as yours" if is_trusted else f"not yet: {one['days']} of {DAYS_TO_TRUST} days"


def _learnt(groups: dict[str, float]) -> str:
    return "; ".join(f"{n}: {maturity(share)}" for n, share in groups.items() if share) or "nothing"
