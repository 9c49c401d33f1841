"""`guardctl history` and `guardctl explain`."""

import math
import shlex
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from heapq import merge

import click

from ...durations import spoken
from ...engine.causes import INJECTION, AlarmRecord, Kind, cause_of, ending
from ...engine.explanations import is_from_scores, reasons, summary
from ...engine.visit_wording import how_it_ended, what_was_done
from ...errors import BadInput, GuardError
from ...groups.catalogue import GROUPS
from ...storage.history import NO_ENTRIES, Past, Stretch, lead_up
from ...storage.paths import Home
from ..client import Client
from ..options import duration_type
from ..views.journal import told
from ..views.layout import labelled, sparkline, table, wrapped
from ..views.output import echo_json, echo_lines, json_option
from ..views.wording import acted, local_time, printable

LONGEST_TRAIL = 40
# In scores: days of use in which the confidence never settled and the screen never locked.
LONGEST_LEAD_UP = 10_000


@click.command(epilog="Example: guardctl history --since 7d")
@click.option("--since", type=duration_type, metavar="DURATION", help="Only those this recent.")
@json_option
@click.pass_obj
def history(home: Home, since: float | None, as_json: bool) -> None:
    """List alarms, visits, and all that weakened the guard."""
    past = Client(home).past(NO_ENTRIES)
    start = -math.inf if since is None else time.time() - since
    alarms = [alarm for alarm in past.alarms if alarm["t"] >= start]
    journal = [noted for noted in past.journal_proper if noted["t"] >= start]
    visits = [visit for visit in past.visits if visit["t"] >= start]
    if as_json:
        echo_json(
            {
                "alarms": [alarm | {"summary": summary(alarm)} for alarm in alarms],
                "visits": [visit | {"summary": what_was_done(visit)} for visit in visits],
                "journal": [noted | {"summary": told(noted)} for noted in journal],
            }
        )
        return
    if journal:
        entries = ((local_time(noted["t"]), told(noted)) for noted in journal)
        echo_lines([*table(("When", "Journal"), entries), ""])
    if visits:
        seen = (
            (v["id"], local_time(v["t"]), f"{what_was_done(v)}: {how_it_ended(v)}") for v in visits
        )
        echo_lines([*table(("ID", "When", "Visit that was not recognised"), seen), ""])
    if not alarms:
        click.echo("no alarms" if since is None else f"no alarms in the last {spoken(since)}")
        return
    rows = (
        (one["id"], local_time(one["t"]), acted(one), f"{cause_of(one)}: {ending(one)}")
        for one in alarms
    )
    echo_lines(table(("ID", "When", "Action", "Cause, and how it ended"), rows))
    click.echo("\nTo see why: guardctl explain [ID]", err=True)


@click.command(epilog="Example: guardctl explain 3fa9c1")
@click.argument("alarm_id", metavar="[ID]", default="")
@json_option
@click.pass_obj
def explain(home: Home, alarm_id: str, as_json: bool) -> None:
    """Say what led to an alarm, or what a visit was.

    ID is from `guardctl history`, and its start will do. Without it, the latest is explained.
    """
    client = Client(home)
    past = client.past(NO_ENTRIES)
    alarm = find_alarm(alarms_and_visits(past, is_named=bool(alarm_id)), alarm_id)
    if "event" in alarm:
        _explain_visit(alarm, as_json)
        return
    visit = next((one for one in past.visits if one["alarm"] == alarm["id"]), None)
    entries = client.past(Stretch(LONGEST_LEAD_UP, until=alarm["t"])).entries
    scores = [entries[index] for index in lead_up(entries, alarm)]
    trail = [score.confidence for score in scores]
    if as_json:
        found = {"summary": summary(alarm), "reasons": [asdict(one) for one in reasons(alarm)]}
        echo_json(alarm | found | {"lead_up": trail, "visit": visit})
        return
    fall = f"{alarm['confidence']:.2f}"
    if trail[1:] and f"{trail[0]:.2f}" != fall:
        took = spoken(scores[-1].t - scores[0].t)
        step = -(-len(trail) // LONGEST_TRAIL)
        fall = f"fell from {trail[0]:.2f} to {fall} in {took}  {sparkline(trail[::-step][::-1])}"
    rows = [
        ("Alarm", f"{alarm['id']}, a {acted(alarm)} at {local_time(alarm['t'])}"),
        ("Confidence", fall),
        *([("Visit", what_was_done(visit))] if visit else []),
        ("Ended", ending(alarm)),
    ]
    echo_lines([*labelled(rows), "", *reason_lines(alarm), *_advice(alarm)])


def _explain_visit(visit: AlarmRecord, as_json: bool) -> None:
    if as_json:
        echo_json(visit | {"summary": what_was_done(visit)})
        return
    rows = [
        ("Visit", f"{visit['id']}, at {local_time(visit['t'])}"),
        ("What", what_was_done(visit)),
        ("Ended", how_it_ended(visit)),
    ]
    why = "The machine was used after a pause, by hands that were not recognised as yours."
    advice = f"To say whose they were: guardctl answer me {visit['id']}, or not-me"
    echo_lines([*labelled(rows), "", *wrapped(why), advice])


def alarms_and_visits(past: Past, is_named: bool) -> list[AlarmRecord]:
    """Oldest first. A visit that raised an alarm goes by that, unless it is asked for by name."""
    visits = [visit for visit in past.visits if is_named or not visit["alarm"]]
    return list(merge(past.alarms, visits, key=lambda one: one["t"]))


def find_alarm(alarms: Sequence[AlarmRecord], start: str) -> AlarmRecord:
    if not start:
        if not alarms:
            raise GuardError("there has been no alarm to explain; `guardctl drill` tries one out")
        return alarms[-1]
    found = [alarm for alarm in alarms if alarm["id"].startswith(start.lower())]
    if len(found) != 1:
        fault = "several alarms' IDs start with" if found else "no alarm has the ID"
        raise BadInput(f"{fault} {start}; `guardctl history` lists them")
    return found[0]


def reason_lines(alarm: AlarmRecord) -> Iterator[str]:
    if not (found := reasons(alarm)):
        yield from wrapped(f"Why: {summary(alarm)}.")
    elif not is_from_scores(alarm):
        yield from wrapped(f"Raised at once, whatever the confidence: {cause_of(alarm)}.")
        found = [reason for reason in found if reason.group in GROUPS]
    for reason in found:
        source = reason.group if reason.group in GROUPS else "not knowing who was there"
        yield from wrapped(f"{reason.share:.0%} of the doubt came from {source}:")
        for finding in reason.findings:
            yield from wrapped(finding, "  - ")


def _advice(alarm: AlarmRecord) -> list[str]:
    if is_from_scores(alarm):
        group = next((one.group for one in reasons(alarm) if one.group in GROUPS), alarm["reason"])
        return [
            "",
            f"If that was you:                           guardctl answer me {alarm['id']}",
            "If it was a guest, next time:              guardctl guest 30m",
            "If that was you, and it happens too often: guardctl tune",
            f"If your habits have changed for good:      guardctl relearn {group}",
        ]
    if alarm.get("cause") == Kind.UNVERIFIED:
        return ["", "To change when it asks: guardctl manual tune-it"]

    if alarm["reason"] == INJECTION.reason:
        command = shlex.join(["guardctl", "exempt", "--", alarm.get("device") or "DEVICE"])
        return ["", "If that was a YubiKey or a password manager:", f"  {printable(command)}"]
    return []
