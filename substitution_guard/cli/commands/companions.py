"""`guardctl companion` and `guardctl tether`."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import click

from ...engine.patterns import is_listed
from ...errors import BadInput, GuardError
from ...profile.files import resolve_profile
from ...storage.paths import Home, is_termux
from ..client import Client
from ..own_profile import changed_content, in_force, own_content, put_in_force
from ..views.layout import wrapped
from ..views.output import echo_error, echo_json, echo_lines, echo_wrapped, json_option
from ..views.wording import printable

_HOW_TO_GET_ONE = {
    "companion": "Pair a phone or a watch in the desktop's Bluetooth settings.",
    "tether": "Plug in a USB device.",
}


class Candidate(NamedTuple):
    id: str
    name: str
    near: bool
    chosen: bool


def _choosing(command: Callable[..., None]) -> Callable[..., None]:
    device = click.argument("which", required=False, metavar="[NAME_OR_ID]")
    remove = click.option("--remove", is_flag=True, help="Stop heeding it.")
    return device(remove(json_option(click.pass_obj(command))))


@click.command(epilog="Example: guardctl companion pixel")
@_choosing
def companion(home: Home, which: str | None, remove: bool, as_json: bool) -> None:
    """Choose a phone or watch whose leaving calls for proof.

    With no argument it lists the paired Bluetooth devices, and at a terminal asks which. Part
    of a name will do. A change needs the PIN.
    """
    _list_or_change(home, "companion", which, remove, as_json)


@click.command(epilog="Example: guardctl tether cord")
@_choosing
def tether(home: Home, which: str | None, remove: bool, as_json: bool) -> None:
    """Choose a USB device or the cord: pulling it locks.

    With no argument it lists what is plugged in, and at a terminal asks which. Part of a name
    will do. A change needs the PIN.
    """
    _list_or_change(home, "tether", which, remove, as_json)


def _list_or_change(home: Home, role: str, which: str | None, remove: bool, as_json: bool) -> None:
    if as_json and (which is not None or remove):
        raise click.UsageError("--json only lists")
    if remove and which is None:
        raise click.UsageError("--remove needs a name or an id")
    if is_termux():
        raise GuardError(f"a {role} can be chosen only on a Linux desktop")
    client = Client(home)
    candidates, faults = _candidates(role, getattr(in_force(client)[0].policy, f"{role}s"))
    if as_json:
        echo_json({"devices": [one._asdict() for one in candidates], "unavailable": faults})
        return
    if which is not None:
        among = [one for one in candidates if one.chosen or not remove]
        hint = "\n".join([f"to list them: guardctl {role}", *faults])
        _change(client, role, _named(which, among, hint), remove)
        return
    for fault in faults:
        echo_error(fault)
    if not candidates:
        echo_wrapped(f"There is nothing to choose. {_HOW_TO_GET_ONE[role]}")
    elif (picked := _offer(role, candidates)) is not None:
        _change(client, role, picked, remove=picked.chosen)


def _candidates(role: str, listed: Sequence[str]) -> tuple[list[Candidate], list[str]]:
    """Return what is there and whatever else the profile lists, and what could not be asked."""
    # A phone lacks its libraries.
    from ...platforms.linux.surroundings.survey import possible_companions, possible_tethers

    things, faults = possible_companions() if role == "companion" else possible_tethers()
    found = [Candidate(*thing, is_listed(thing.id, listed)) for thing in things]
    for entry in listed:
        if all(entry.lower() != thing.id for thing in things):
            is_near = any(thing.near and is_listed(thing.id, [entry]) for thing in things)
            found.append(Candidate(entry, "", is_near, chosen=True))
    return found, faults


def _named(which: str, candidates: Sequence[Candidate], hint: str) -> Candidate:
    text = which.lower()
    exact = [one for one in candidates if text == one.id.lower()]
    whole = [one for one in candidates if text == one.name.lower()]
    partial = [one for one in candidates if text in one.name.lower()]
    fitting = (exact[:1] or whole or partial) if text else []
    if len(fitting) != 1:
        raise BadInput(f"{'more than one' if fitting else 'no'} device fits {which!r}; {hint}")
    return fitting[0]


def _offer(role: str, candidates: Sequence[Candidate]) -> Candidate | None:
    for number, one in enumerate(candidates, 1):
        margin = f"{number:>2} {'*' if one.chosen else ' '} "
        echo_lines(wrapped(f"{one.name or 'no name'} ({'here' if one.near else 'away'})", margin))
        click.echo(f"     {printable(one.id)}")  # To be copied, so in one piece.
    click.echo("\n* chosen")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo(f"To change that: guardctl {role} [--remove] NAME_OR_ID")
        return None
    numbers = click.IntRange(0, len(candidates))
    answer: int = click.prompt("Which to choose or remove? 0 for none", 0, type=numbers, err=True)
    return candidates[answer - 1] if answer else None


def _change(client: Client, role: str, one: Candidate, remove: bool) -> None:
    key = f"{role}s"
    written = getattr(resolve_profile(client.home.profile, own_content(client)).profile.policy, key)
    entries = [entry for entry in written if entry.lower() != one.id.lower()]
    if not remove:
        entries = written if is_listed(one.id, written) else [*written, one.id]
    elif wider := [entry for entry in entries if is_listed(one.id, [entry])]:
        raise BadInput(f"{one.id} is chosen by {wider[0]!r}, so remove that")
    content = changed_content(client, {("policy", key): entries})
    policy = put_in_force(client, content).profile.policy
    if not (remove or one.near):
        echo_wrapped("It is not connected now, and counts only once it has been.")
    if not (remove or policy.respond):
        echo_wrapped("This profile only observes, so nothing will happen when it goes.")
