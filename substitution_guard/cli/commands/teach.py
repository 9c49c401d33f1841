"""`guardctl enroll`, `relearn` and `forget`: the commands that change the stored models."""

from collections.abc import Sequence
from dataclasses import replace

import click

from ...control import protocol
from ...engine.people import HANDS, PEOPLE
from ...errors import BadInput, suggest
from ...groups.catalogue import GROUPS
from ...storage.packing import stored_owner, with_models
from ...storage.paths import Home
from ...storage.store import Contents
from ..client import Client
from ..options import traces_argument
from ..views.output import echo_json, json_option
from ..views.wording import maturity, printable
from .judge import read_behaviour


@click.command(epilog="Example: guardctl enroll monday.jsonl tuesday.jsonl.gz")
@traces_argument
@click.option("--person", metavar="NAME", help="Learn this person instead, and trust them.")
@json_option
@click.pass_obj
def enroll(home: Home, traces: tuple[str, ...], person: str | None, as_json: bool) -> None:
    """Learn the owner from traces, given in any order. It needs the PIN."""
    client = Client(home)
    client.authorise()
    first = client.read_models()
    sampler = stored_owner(first)
    sampled = [sampler.sample(read_behaviour(path)) for path in sorted(set(traces))]
    taught = {name for trace in sampled for name, samples in trace.samples.items() if any(samples)}
    taught &= set(GROUPS if person is None else HANDS)
    if not taught:
        raise BadInput(f"{', '.join(traces)}: nothing here that the guard can learn from")

    def teach(contents: Contents) -> Contents:
        if not contents.generation:  # Samples hold hashes under the secret that was first read.
            contents = first
        owner = stored_owner(contents)
        owner.enroll(sampled, None if person is None else owner.people.add(person))
        return with_models(contents, owner, taught if person is None else [PEOPLE])

    owner = stored_owner(client.change_models("enroll", teach))
    groups = owner.groups if person is None else owner.people.add(person).groups
    progress = {name: group.progress for name, group in groups.items() if name in taught}
    if as_json:
        echo_json({"groups": {n: {"progress": p, "mature": p >= 1} for n, p in progress.items()}})
        return
    for name, share in progress.items():
        click.echo(f"{name}: {maturity(share)}")


groups_argument = click.argument(
    "groups", nargs=-1, type=click.Choice(GROUPS), metavar="[GROUP]..."
)


@click.command(epilog="Example: guardctl relearn typing")
@groups_argument
@click.pass_obj
def relearn(home: Home, groups: tuple[str, ...]) -> None:
    """Learn these groups afresh, as after an injury.

    With no GROUP it is typing, pointer and touch. The other groups go on guarding meanwhile.
    It needs the PIN.
    """
    groups = groups or tuple(name for name, spec in GROUPS.items() if spec.rank)
    Client(home).change_models("relearn", lambda contents: _without(contents, groups, False))
    click.echo(f"learning again: {', '.join(groups)}")


@click.command(epilog="Example: guardctl forget --device 'Old keyboard'")
@groups_argument
@click.option("--device", metavar="NAME", help="Delete one keyboard's or pointer's model.")
@click.option("--everything", is_flag=True, help="Delete every model, and the history.")
@click.pass_obj
def forget(home: Home, groups: tuple[str, ...], device: str | None, everything: bool) -> None:
    """Delete what is stored about a group, a device, or everything.

    It needs the PIN, and also deletes the snapshots for `undo`.
    """
    if bool(groups) + (device is not None) + everything != 1:
        raise click.UsageError("give one of GROUP, --device NAME and --everything")
    client = Client(home)
    if everything:
        client.change_models("forget", lambda contents: Contents(generation=contents.generation))
        client.ask(protocol.EraseHistory())
        click.echo("forgotten: every model, and the history")
    elif device is not None:
        client.change_models("forget", lambda contents: _without_device(contents, device))
        click.echo(f"forgotten: {printable(device)}")
    else:
        client.change_models("forget", lambda contents: _without(contents, groups, True))
        click.echo(f"forgotten: {', '.join(groups)}")


def _without(contents: Contents, groups: Sequence[str], is_everybodys: bool) -> Contents:
    kept = {name: model for name, model in contents.models.items() if name not in groups}
    contents = replace(contents, models=kept)
    if PEOPLE not in kept:
        return contents
    owner = stored_owner(replace(contents, models={PEOPLE: kept[PEOPLE]}))
    for name in groups if is_everybodys else ():
        owner.forget_of_people(name)
    for name, person in [*owner.people.items()]:
        if person.days and "typing" in groups:  # The owner's other ways go with their usual one.
            del owner.people[name]
    return with_models(contents, owner, [PEOPLE])


def _without_device(contents: Contents, device: str) -> Contents:
    owner = stored_owner(contents)
    # A name is taken as it is shown, since a control character can hardly be typed.
    known = {name: printable(name) for name in owner.devices()}
    if (shown := printable(device)) not in known.values():
        advice = suggest(shown, known.values()) if known else "none has been learnt"
        raise BadInput(f"no device is called {shown}; {advice}")
    for name in known:
        if known[name] == shown:
            owner.forget_device(name)
    return with_models(contents, owner, contents.models)
