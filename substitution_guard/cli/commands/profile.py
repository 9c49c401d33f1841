"""`guardctl profile`, and the `--profile` option of other commands."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from ...errors import BadInput, GuardError
from ...profile.files import load_profile, own_profile, resolve_profile, shipped_profiles
from ...profile.models import Rule
from ...profile.schema import profile_schema, settings_table
from ...profile.yaml_file import dotted
from ...storage.paths import Home
from ..client import Client
from ..options import complete_profile
from ..own_profile import (
    as_written,
    changed_content,
    chosen_profile,
    differences,
    extending,
    in_force,
    make_folder,
    own_content,
    put_in_force,
    settings_of,
    warn_of_missing_programs,
    warn_of_unseen_apps,
)
from ..views.layout import labelled, table
from ..views.output import echo_json, echo_lines, echo_wrapped, json_option
from ..views.wording import printable
from ..writing import write_privately

name_argument = click.argument(
    "name", required=False, metavar="[NAME_OR_FILE]", shell_complete=complete_profile
)


@click.group(epilog="Example: guardctl profile use strict")
def profile() -> None:
    """Choose, change and check the settings."""


@profile.command("list", epilog="Example: guardctl profile list")
@json_option
@click.pass_obj
def list_profiles(home: Home, as_json: bool) -> None:
    """List the shipped profiles and your own."""
    found = {
        name: (load_profile(name), path.read_text().partition("\n")[0].lstrip("# "))
        for name, path in shipped_profiles().items()
    }
    if home.profile.exists():
        own = resolve_profile(home.profile)
        extends = own.files[0].data.get("extends") or "balanced"
        found["yours"] = own.profile, f"Extends {extends}, in {home.profile}"
    current, _ = in_force(Client(home))
    listed: list[dict[str, Any]] = [
        {"name": name, "about": about, "in_force": one == current}
        | one.policy.model_dump(include={"respond", "challenge_below", "lock_below"})
        for name, (one, about) in found.items()
    ]
    listed.sort(key=lambda one: (one["name"] == "yours", one["respond"], one["challenge_below"]))
    if as_json:
        echo_json({"profiles": listed})
        return
    rows = (
        (
            f"{'*' if one['in_force'] else ' '} {one['name']}",
            *(
                f"{one[key]:g}" if one["respond"] and one[key] else "never"
                for key in ("challenge_below", "lock_below")
            ),
            one["about"],
        )
        for one in listed
    )
    echo_lines(table(("  Name", "Asks below", "Locks below", "About"), rows))
    is_listed = any(one["in_force"] for one in listed)
    click.echo("\n* in force" if is_listed else "\nNone is in force. See: guardctl profile show")


@profile.command(epilog="Example: guardctl profile show strict")
@name_argument
@json_option
@click.pass_obj
def show(home: Home, name: str | None, as_json: bool) -> None:
    """Show every setting, and where its value came from.

    With no argument it shows your own profile.
    """
    current, current_source = in_force(Client(home))
    if name is None and not home.profile.exists() and current_source in shipped_profiles():
        name = current_source
    source = name or own_profile(home.profile)
    resolved = resolve_profile(source)
    is_current = resolved.profile == current
    rows, settings = [], {}
    for at, value in settings_of(resolved.profile):
        file = resolved.origin(at)
        short = file.path.stem if file.path in shipped_profiles().values() else file.path.name
        rows.append((dotted(at), f"{short}:{file.lines[at]}", as_written(at, value)))
        settings[dotted(at)] = {"value": value, "file": str(file.path), "line": file.lines[at]}
    if as_json:
        echo_json({"source": source, "in_force": is_current, "settings": settings})
        return
    verdict = "yes" if is_current else f"no; to apply it: guardctl profile use {name or ''}"
    echo_lines([*labelled([("Profile", source), ("In force", verdict)]), ""])
    echo_lines(table(("Setting", "From", "Value"), rows))
    if not is_current:
        echo_lines(
            ["", "From the profile in force to this:", *differences(current, resolved.profile)]
        )


@profile.command(epilog="Example: guardctl profile check mine.yaml")
@name_argument
@click.pass_obj
def check(home: Home, name: str | None) -> None:
    """Validate a profile: the one named, or else your own."""
    policy = (chosen := chosen_profile(home, name)).policy
    click.echo(f"{printable(name or own_profile(home.profile))}: valid")
    written = resolve_profile(name or own_profile(home.profile)).files[0].data.get("policy") or {}
    for index, rule in enumerate(map(Rule.model_validate, written.get("rules") or ())):
        is_stricter = rule.challenge_below > policy.challenge_below or rule.require_proof
        if not (is_stricter or rule.lock_below > policy.lock_below):
            click.echo(f"policy.rules.{index} does nothing: a rule can only be stricter", err=True)
    warn_of_missing_programs(chosen)
    shipped = {app for rule in load_profile("strict").policy.rules for app in rule.apps}
    named = [*(app for rule in policy.rules for app in rule.apps), *policy.exempt_apps]
    warn_of_unseen_apps(Client(home), (app for app in named if app not in shipped))


@profile.command(epilog="Example: guardctl profile use strict")
@name_argument
@click.pass_obj
def use(home: Home, name: str | None) -> None:
    """Put a profile in force, with no restart. It needs the PIN.

    Your own file comes to extend the one named, and keeps its other lines. With no argument, it
    applies your file as it stands.
    """
    client = Client(home)
    if name is None or Path(name).resolve() == home.profile.resolve():
        put_in_force(client, None)
        return
    named = resolve_profile(name)
    own = put_in_force(client, changed_content(client, extending(name)))
    if overrides := list(differences(named.profile, own.profile)):
        echo_wrapped(f"It still overrides {name} here (guardctl profile edit):")
        echo_lines(overrides)


@profile.command(epilog="Example: EDITOR=nano guardctl profile edit")
@click.pass_obj
def edit(home: Home) -> None:
    """Edit your profile, check it, and put it in force.

    You edit a draft. If it has a fault or the PIN is wrong, your profile stays as it was, and
    the next `edit` reopens the draft.
    """
    client = Client(home)
    draft = _draft(client)
    try:
        while True:
            click.edit(filename=str(draft))
            content = draft.read_bytes()
            try:
                resolve_profile(home.profile, content)
                break
            except BadInput as error:
                faults = str(error).replace(f"{home.profile},", f"{draft},")
                if not sys.stdin.isatty():
                    raise BadInput(faults) from None
                click.echo("\n".join(map(printable, faults.split("\n"))), err=True)
                if not click.confirm("Edit it again?", default=True, err=True):
                    raise BadInput("the draft is not valid") from None
        put_in_force(client, content)
    except GuardError as error:
        kept = "your profile is unchanged; `guardctl profile edit` reopens the draft"
        raise type(error)(f"{error}\n{kept}") from None
    draft.unlink()


def _draft(client: Client) -> Path:
    own = client.home.profile
    draft = own.with_suffix(".draft.yaml")
    if draft.exists() and own.exists() and own.stat().st_mtime_ns > draft.stat().st_mtime_ns:
        aside = draft.replace(draft.with_suffix(".old"))
        click.echo(f"your profile is newer than the last draft, now {aside.name}", err=True)
    if not draft.exists():
        make_folder(client.home)
        write_privately(draft, own.read_bytes() if own.exists() else own_content(client))
    return draft


@profile.command(epilog="Example: guardctl profile schema > profile.schema.json")
@click.option("--json", "form", flag_value="json", help="Print JSON Schema, as by default.")
@click.option("--markdown", "form", flag_value="markdown", help="Print a table of the settings.")
def schema(form: str | None) -> None:
    """Print the JSON Schema of a profile, for an editor."""
    click.echo(settings_table() if form == "markdown" else json.dumps(profile_schema(), indent=2))
