"""`guardctl answer` and `guardctl exempt`: what the owner does about an alarm."""

import click

from ...control.protocol import Answer, Said
from ...engine.causes import ME
from ...errors import BadInput, GuardError
from ...profile.files import resolve_profile
from ...storage.history import NO_ENTRIES
from ...storage.paths import Home
from ..client import Client
from ..own_profile import changed_content, own_content, put_in_force
from ..views.output import echo_wrapped
from ..views.wording import local_time
from .history import alarms_and_visits, find_alarm


@click.command(epilog="Example: guardctl answer not-me")
@click.argument("who", type=click.Choice(["me", "not-me"]))
@click.argument("alarm_id", metavar="[ID]", default="")
@click.option("--prompt", is_flag=True, help="Ask for the PIN at the guard's own prompt.")
@click.pass_obj
def answer(home: Home, who: str, alarm_id: str, prompt: bool) -> None:
    """Say whether an alarm or a visit was yours.

    Without ID it is the last that was not passed, or else the last of all. Saying that it was yours
    needs the PIN, and accepts that way of typing for now. With no PIN set, that is open only for a
    minute after the unlock. Saying that it was not takes back what the visit taught.
    """
    client = Client(home)
    alarms = alarms_and_visits(client.past(NO_ENTRIES), is_named=bool(alarm_id))
    waiting = [one for one in alarms if one["ended"] != "passed"]
    if not (alarm_id or (alarms := waiting or (alarms if who == "not-me" else []))):
        raise GuardError("no alarm is waiting for an answer; `guardctl history` lists them all")
    alarm = find_alarm(alarms, alarm_id)
    said: Said = "me" if who == "me" else "not me"
    is_recalled = client.ask(Answer(alarm["id"], said, prompt), waits=True)
    what = f"{alarm.get('event', 'alarm')} {alarm['id']} of {local_time(alarm['t'])}"
    told = f"The {what} was {'yours' if said == ME else 'not yours'}."
    taught = "Whatever that visit taught has been taken back."
    if not is_recalled:
        taught = "The guard no longer knows what that visit taught. To go back: guardctl undo"
    echo_wrapped(told if said == ME else f"{told} {taught}")


@click.command(epilog="Example: guardctl exempt 'Yubico *'")
@click.argument("device", required=False)
@click.option("--remove", is_flag=True, help="Judge it again.")
@click.pass_obj
def exempt(home: Home, device: str | None, remove: bool) -> None:
    """Excuse a device's short bursts, such as auto-type.

    Without DEVICE it is the one that raised the last alarm. It needs the PIN.
    """
    client = Client(home)
    device = device or next((a.get("device") for a in client.past(NO_ENTRIES).alarms[-1:]), None)
    if not device:
        raise BadInput("the last alarm names no device; give one that `guardctl status` shows")
    listed = resolve_profile(home.profile, own_content(client)).profile.policy.exempt_devices
    others = [name for name in listed if name.lower() != device.lower()]
    if remove and others == listed:
        raise BadInput(f"{device} is not among the exempt devices")
    wanted = others if remove else [*others, device]
    put_in_force(client, changed_content(client, {("policy", "exempt_devices"): wanted}))
