"""`guardctl protect`: applications that only the owner may use."""

from typing import Any

import click

from ...engine.patterns import is_listed
from ...errors import BadInput
from ...profile.files import resolve_profile
from ...profile.models import Rule
from ...storage.paths import Home
from ..client import Client
from ..own_profile import (
    apps_seen,
    changed_content,
    in_force,
    own_content,
    put_in_force,
    warn_of_unseen_apps,
)
from ..views.output import echo_error, echo_json, echo_wrapped, json_option
from ..views.wording import printable


@click.command(epilog="Example: guardctl protect Signal")
@click.argument("app", required=False)
@click.option("--remove", is_flag=True, help="Stop protecting it.")
@json_option
@click.pass_obj
def protect(home: Home, app: str | None, remove: bool, as_json: bool) -> None:
    """Keep an application behind the PIN.

    With no argument it lists those that are protected, and the names of the applications seen
    lately. * matches anything. A change needs the PIN.
    """
    client = Client(home)
    if app is None and not remove:
        _list(client, as_json)
        return
    if as_json or not (app := (app or "").strip()):
        raise click.UsageError("--json only lists" if as_json else "give an application's name")
    resolved = resolve_profile(home.profile, own_content(client))
    own = (resolved.files[0].data.get("policy") or {}).get("rules") or []
    rules = [kept for rule in own if (kept := _without(app, rule))] if remove else own
    others = filter(_protects, resolved.profile.policy.rules)
    covering = next((rule for rule in others if is_listed(app, rule.apps)), None)
    if remove and rules == own:
        how = f"add {covering.name!r} to policy.drop_rules" if covering and covering.name else ""
        advice = f"{how or 'change that rule'} with `guardctl profile edit`"
        why = f"is protected by a wider rule: {advice}" if covering else "is not protected"
        raise BadInput(f"{printable(app)} {why}")
    if not remove and all(rule == _without(app, rule) for rule in own):
        rules = [*own, {"apps": [app], "require_proof": "true"}]
    put_in_force(client, changed_content(client, {("policy", "rules"): rules}))
    if not remove:
        warn_of_unseen_apps(client, [app])
        if not client.has_pin():
            echo_error("with no PIN set, it locks where it would ask: guardctl pin set")


def _protects(rule: Rule) -> bool:
    """A rule for unfamiliar places alone leaves an application open at home."""
    return rule.require_proof and not rule.unfamiliar_place


def _without(app: str, rule: dict[str, Any]) -> dict[str, Any] | None:
    """Return the rule as it would be written if it did not protect this one."""
    if not (_protects(Rule.model_validate(rule)) and (apps := rule.get("apps"))):
        return rule
    others = [name for name in apps if str(name).lower() != app.lower()]
    return rule | {"apps": others} if others else None


def _list(client: Client, as_json: bool) -> None:
    rules = in_force(client)[0].policy.rules
    protected = [*dict.fromkeys(app for rule in rules if _protects(rule) for app in rule.apps)]
    seen = apps_seen(client)
    if as_json:
        echo_json({"protected": protected, "seen": seen})
        return
    echo_wrapped(f"Protected: {', '.join(protected) or 'nothing'}")
    click.echo("\nSeen lately:" if seen else "\nNo application has been seen by a running guard.")
    for name in seen:
        click.echo(f"  {printable(name)}{'  (protected)' * is_listed(name, protected)}")
