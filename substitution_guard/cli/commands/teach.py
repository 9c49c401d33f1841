"""`guardctl enroll`, `relearn`, `forget` and `undo`: the commands that change the stored models."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import click

from ...control import protocol
from ...errors import BadInput, GuardError, suggest
from ...groups.catalogue import GROUPS
from ...storage.packing import pack, stored_owner
from ...storage.paths import Home
from ...storage.store import Contents
from ..client import Client
from ..options import duration_type, traces_argument
from ..views.output import echo_json, json_option
from ..views.wording import local_time, maturity, printable
from .judge import read_behaviour

# The daemon saves twice a minute at most, so losing this many races means something else.
ATTEMPTS = 3


def change_models(
    client: Client, why: protocol.ModelChange, change: Callable[[Contents], Contents]
) -> Contents:
    for _ in range(ATTEMPTS):
        if client.write_models(changed := change(client.read_models()), why):
            return changed
    raise GuardError("the stored models keep changing; try again")


@click.command(epilog="Example: guardctl enroll monday.jsonl tuesday.jsonl.gz")
@traces_argument
@json_option
@click.pass_obj
def enroll(home: Home, traces: tuple[str, ...], as_json: bool) -> None:
    """Learn the owner from traces, given in any order."""
    client = Client(home)
    client.authorise()
    first = client.read_models()
    sampler = stored_owner(first)
    sampled = [sampler.sample(read_behaviour(path)) for path in sorted(set(traces))]
    taught = {name for trace in sampled for name, samples in trace.samples.items() if any(samples)}
    if not taught:
        raise BadInput(f"{', '.join(traces)}: nothing here that the guard can learn from")

    def teach(contents: Contents) -> Contents:
        if not contents.generation:  # Samples hold hashes under the secret that was first read.
            contents = first
        owner = stored_owner(contents)
        owner.enroll(sampled)
        learnt = {name: pack(owner.groups[name].dump()) for name in taught}
        return replace(contents, models={**contents.models, **learnt})

    groups = stored_owner(change_models(client, "enroll", teach)).groups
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
    """
    groups = groups or tuple(name for name, spec in GROUPS.items() if spec.rank)
    change_models(Client(home), "relearn", lambda contents: _without(contents, groups))
    click.echo(f"learning again: {', '.join(groups)}")


@click.command(epilog="Example: guardctl forget --device 'Old keyboard'")
@groups_argument
@click.option("--device", metavar="NAME", help="Delete one keyboard's or pointer's model.")
@click.option("--everything", is_flag=True, help="Delete every model, and the history.")
@click.pass_obj
def forget(home: Home, groups: tuple[str, ...], device: str | None, everything: bool) -> None:
    """Delete what is stored about a group, a device, or everything."""
    if bool(groups) + (device is not None) + everything != 1:
        raise click.UsageError("give one of GROUP, --device NAME and --everything")
    client = Client(home)
    if everything:
        change_models(client, "forget", lambda contents: Contents(generation=contents.generation))
        client.ask(protocol.EraseHistory())
        click.echo("forgotten: every model, and the history")
    elif device is not None:
        change_models(client, "forget", lambda contents: _without_device(contents, device))
        click.echo(f"forgotten: {printable(device)}")
    else:
        change_models(client, "forget", lambda contents: _without(contents, groups))
        click.echo(f"forgotten: {', '.join(groups)}")


@click.command(epilog="Example: guardctl undo 3d")
@click.argument("ago", type=duration_type, required=False, metavar="[DURATION]")
@click.pass_obj
def undo(home: Home, ago: float | None) -> None:
    """Take the models back to how they were some days ago.

    It puts back the latest snapshot that is at least DURATION old, and needs the PIN. Without
    DURATION it lists the snapshots.
    """
    client = Client(home)
    if ago is not None:
        click.echo(f"the models are as they were at {local_time(client.ask(protocol.Undo(ago)))}")
        return
    for t in reversed(times := client.ask(protocol.ListSnapshots())):
        hours = int((time.time() - t) // 3600)
        how = f"guardctl undo {hours}h" if hours >= 0 else "is later than the clock's time"
        click.echo(f"{local_time(t)}  {how}")
    if not times:
        click.echo("no snapshots yet; one is taken each day on which something is learnt")


def _without(contents: Contents, groups: Sequence[str]) -> Contents:
    kept = {name: model for name, model in contents.models.items() if name not in groups}
    return replace(contents, models=kept)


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
    return replace(contents, models={n: pack(owner.groups[n].dump()) for n in contents.models})
