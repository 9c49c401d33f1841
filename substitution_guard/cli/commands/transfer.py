"""`guardctl export` and `guardctl import`."""

import os
from dataclasses import replace
from pathlib import Path

import click

from ...engine.people import PEOPLE
from ...errors import BadInput, GuardError
from ...groups.catalogue import GROUPS
from ...storage.bundle import LARGEST, from_bundle, to_bundle
from ...storage.model_check import check_models
from ...storage.packing import stored_owner
from ...storage.paths import Home
from ...storage.store import Contents
from ..client import Client
from ..views.wording import printable
from ..writing import write_fault

PLACES = {name for name, spec in GROUPS.items() if spec.holds_places}


@click.command(epilog="Example: guardctl export model.zip")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--places", is_flag=True, help="Include places, and the key to their hashes.")
@click.pass_obj
def export(home: Home, file: Path, places: bool) -> None:
    """Write the learnt model to a new FILE.

    It needs the PIN. The file holds neither that nor the history.
    """
    client = Client(home)
    client.authorise()
    stored = client.read_models()
    models = {name: model for name, model in stored.models.items() if places or name not in PLACES}
    if not models:
        only_places = "only places have been learnt; add --places to export them"
        raise GuardError(only_places if stored.models else "nothing has been learnt yet")
    exported = (
        Contents(stored.secret, 0, models) if PLACES & models.keys() else Contents(models=models)
    )
    try:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            try:
                out.write(to_bundle(exported))
                out.flush()
            except OSError:
                file.unlink()  # Half of one would pass for an export, and bar the next try.
                raise
    except OSError as error:
        raise write_fault(file, error) from None
    click.echo(f"{printable(str(file))}: {_named(exported)}")


@click.command("import", epilog="Example: guardctl import model.zip")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.pass_obj
def import_model(home: Home, file: Path) -> None:
    """Take in an exported FILE.

    It replaces the groups that it holds, and keeps the others. It needs the PIN. Each model is
    checked, and must judge and learn some generated input before it is stored.
    """
    try:
        with file.open("rb") as source:
            bundle = source.read(LARGEST + 1)
        if len(bundle) > LARGEST:
            raise BadInput(f"larger than {LARGEST >> 20} MB")
        given = from_bundle(bundle)
        if not given.models:
            raise BadInput("it holds no model")
        check_models(given)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    except BadInput as error:
        # A newline in a member's name would start a line that passes for the guard's own advice.
        raise BadInput(printable(f"{file}: {error}")) from None

    gone: list[str] = []

    def merge(stored: Contents) -> Contents:
        if PEOPLE in given.models:
            gone[:] = stored_owner(stored).people.trusted.keys() - stored_owner(given).people.keys()
        secret = given.secret if PLACES & given.models.keys() else stored.secret
        return replace(stored, secret=secret, models={**stored.models, **given.models})

    Client(home).change_models("import", merge)
    click.echo(f"imported: {_named(given)}")
    if gone:
        click.echo(f"no longer trusted, since the file replaces all people: {', '.join(gone)}")


def _named(contents: Contents) -> str:
    trusted = ", ".join(stored_owner(contents).people.trusted) if PEOPLE in contents.models else ""
    return ", ".join(f"{n} ({trusted})" if n == PEOPLE and trusted else n for n in contents.models)
