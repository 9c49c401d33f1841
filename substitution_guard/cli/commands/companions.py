"""`guardctl companion` and `guardctl tether`."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import click

from ...engine.patterns import is_listed
from ...errors import BadInput, GuardError
from ...platforms.host.logs import silence_logging
from ...profile.files import resolve_profile
from ...storage.paths import Home, is_termux
from ..client import Client
from ..own_profile import changed_content, in_force, own_content, put_in_force
from ..views.layout import wrapped
from ..views.output import echo_error, echo_json, echo_lines, echo_wrapped, json_option
from ..views.wording import printable

PULLED_WITHIN = 60.0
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
    """Choose a phone or watch that tells when you have left.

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
    candidates, faults = _candidates(home, role, getattr(in_force(client)[0].policy, f"{role}s"))
    if as_json:
        echo_json({"devices": [one._asdict() for one in candidates], "unavailable": faults})
        return
    if which is not None:
        among = [one for one in candidates if one.chosen or not remove]
        hint = "\n".join([f"to list them: guardctl {role}", *faults])
        _change(client, role, _named(which, among, hint), remove)
        if role == "tether" and not remove:
            echo_wrapped("Pull it once, to see that the screen locks. Not every machine tells.")
        return
    for fault in faults:
        echo_error(fault)
    if not candidates:
        echo_wrapped(f"There is nothing to choose. {_HOW_TO_GET_ONE[role]}")
    elif (picked := _offer(role, candidates)) is not None:
        _try_out(home, role, picked)
        _change(client, role, picked, remove=picked.chosen)


def _candidates(home: Home, role: str, listed: Sequence[str]) -> tuple[list[Candidate], list[str]]:
    """Return what is there and whatever else the profile lists, and what could not be asked."""
    # A phone lacks its libraries.
    from ...platforms.linux.surroundings.survey import possible_companions, possible_tethers

    things, faults = (possible_companions if role == "companion" else possible_tethers)(home)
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
    in_part = [one for one in candidates if text in one.name.lower()]
    fitting = (exact[:1] or whole or in_part) if text else []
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


def _try_out(home: Home, role: str, one: Candidate) -> None:
    """Some laptops never tell that the cord is out."""
    from ...platforms.linux.surroundings.survey import is_pulled  # A phone lacks its libraries.

    is_new_tether = role == "tether" and one.near and not one.chosen
    if not (is_new_tether and click.confirm("Try it first, with no lock?", True, err=True)):
        return
    silence_logging()
    ask = partial(echo_wrapped, f"Pull it now. This waits for {PULLED_WITHIN:.0f} seconds.")
    if asyncio.run(is_pulled(home, one.id, ask, PULLED_WITHIN)):
        echo_wrapped("That was noticed. Plug it in again.")
    elif not click.confirm("No pull was noticed. Choose it all the same?", err=True):
        raise GuardError("it was not chosen")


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
