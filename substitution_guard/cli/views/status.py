"""The guard's status in each of its forms."""

import json
from collections.abc import Iterator
from typing import Any

from ...control import protocol
from ...control.client import request
from ...durations import spoken
from ...engine.causes import cause_of, ending
from ...errors import GuardError, NotRunning
from ...storage.paths import Home
from .layout import gauge, labelled, sparkline, styled, table, unstyled, wrapped
from .wording import local_time, maturity

Status = dict[str, Any]

BLIND = "It is blind: no keys or pointer reach it. For the fix: guardctl doctor"
COLOURS = {"guarding": "green", "challenging": "red", "locked": "red"}


def status_text(home: Home, form: str) -> str:
    """Ask the guard. `form` is "line", "waybar", "json", or empty for the whole screen."""
    if form in ("line", "waybar"):
        return (_line if form == "line" else _waybar)(status_or_fault(home))
    report = request(home, protocol.Status())
    return json.dumps(report) if form == "json" else "\n".join(screen(report))


def status_or_fault(home: Home) -> Status:
    """A bar hides a command that fails, and a guard that is down is what it most needs to show."""
    try:
        return request(home, protocol.Status())
    except (GuardError, OSError) as error:
        state = "off" if isinstance(error, NotRunning) else "unreachable"
        fault = " ".join(str(error).split())
        return {"state": state, "fault": fault, "blind": False, "verified": False, "confidence": 0}


def _shown_state(report: Status) -> str:
    is_blind = report["blind"] and report["state"] in ("learning", "guarding")
    return "blind" if is_blind else str(report["state"])


def _line(report: Status) -> str:
    """It holds nothing from outside, since bars read markup of their own in it."""
    state = report["state"]
    if "fault" in report:
        return f"guard {state}"
    if _shown_state(report) == "blind":
        return "blind !"
    if state == "learning":
        state += f" {int(100 * _best_progress(report))}%"
    elif state == "paused" and (pause := report["pause"]):
        state = f"{state if pause['why'] == 'pause' else pause['why']} {spoken(pause['ends_in'])}"
    elif state == "guarding":
        state = (
            f"{state if report['policy']['respond'] else 'observing'} {report['confidence']:.2f}"
        )
    if report["state"] == "guarding" and not report["verified"]:
        state += " unverified"
    return f"{state} !" if report["notices"] else str(state)


def _waybar(report: Status) -> str:
    tooltip = unstyled("\n".join(screen(report)))
    escaped = tooltip.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return json.dumps(
        {
            "text": _line(report),
            "alt": _shown_state(report),
            "class": _shown_state(report),
            "verified": report["verified"],
            "percentage": round(100 * report["confidence"]),
            "tooltip": f"<tt>{escaped}</tt>",
        }
    )


def screen(report: Status, with_recent: bool = False) -> list[str]:
    if "fault" in report:
        return labelled([("State", report["fault"])])
    state, *verdict = labelled(_verdict(report, with_recent))
    lines = [styled(state, COLOURS.get(report["state"], "yellow"), bold=True), *verdict]
    lines += ["", *group_table(report)]
    if collectors := report["collectors"].items():
        rows = (
            (name, "working" if one["available"] else "unavailable", one["detail"])
            for name, one in collectors
        )
        lines += ["", *table(("Collector", "Health", "Detail"), rows)]
    if devices := report["devices"]:
        lines += ["", *table(("Standing", "Device"), map(_device_row, devices))]
    for notice in [BLIND] * report["blind"] + report["notices"]:
        parts = (part for told in notice.splitlines() for part in wrapped(told, "! "))
        lines += ["", *(styled(part, "yellow") for part in parts)]
    return lines


def _device_row(device: dict[str, Any]) -> tuple[str, str]:
    standing = "exempt" if device["exempt"] else "learnt" if device["known"] else "not learnt"
    return standing if device["here"] else f"{standing}, away", device["name"]


def _verdict(report: Status, with_recent: bool) -> Iterator[tuple[str, str]]:
    yield "State", _state(report)
    yield "Verified", _verified(report)
    yield "Confidence", confidence_against_thresholds(report)
    if with_recent:
        yield "Recent", sparkline(report["recent"]) or "no scores yet"
    yield "Profile", report["profile"]
    platform = report["platform"]
    about = ", ".join(filter(None, (platform["name"], platform.get("level"))))
    yield "Platform", f"{about}; {'PIN set' if report['pin_set'] else 'no PIN (guardctl pin set)'}"
    for label, key in (("Protects", "protects"), ("Limits", "does_not_protect")):
        if told := platform.get(key):
            yield label, told if isinstance(told, str) else "; ".join(told)
    if alarm := report["last_alarm"]:
        yield "Last alarm", f"{local_time(alarm['t'])}, {cause_of(alarm)}: {ending(alarm)}"
    else:
        yield "Last alarm", "none"


def _state(report: Status) -> str:
    state: str = report["state"]
    if state == "learning":
        asks = report["pin_set"] and report["policy"]["respond"]
        meanwhile = "it guards once any group is learnt"
        if asks and report["policy"]["prove_on_return"]:
            meanwhile = "meanwhile it asks for the PIN after a pause of ten minutes"
        return f"{maturity(_best_progress(report))}; {meanwhile}"
    if state == "paused" and (pause := report["pause"]):
        why = "" if pause["why"] == "pause" else f" for a {pause['why']}"
        return f"paused{why}, {spoken(pause['ends_in'])} left (guardctl resume)"
    if state == "guarding" and not report["policy"]["respond"]:
        return "observing: this profile never prompts or locks"
    return "challenging: it is asking for the PIN, or locking" if state == "challenging" else state


def _verified(report: Status) -> str:
    about = report["verification"]
    who = {"owner": "yes", "accepted": "yes, as somebody whom you gave the PIN for"}
    plainly = {"doubt": "something seemed unlike you", "a pause": "the guard was paused"}
    told = f"not since {plainly.get(about['ended_by'], about['ended_by'])}"
    if report["verified"]:
        told = who.get(report["who"], f"yes, as {report['who']}")
    if (left := about["budget_left"]) is not None:
        return f"{told}; {left:.0%} of the way from a prompt to being verified"
    return told


def _best_progress(report: Status) -> float:
    return float(max((group["progress"] for group in report["groups"].values()), default=0))


def confidence_against_thresholds(report: Status) -> str:
    confidence, thresholds = report["confidence"], report["thresholds"]
    challenge, lock = thresholds["challenge_below"], thresholds["lock_below"]
    limits = f"asks below {challenge:g}" + (f", locks below {lock:g}" if lock else "")
    if any(report["policy"][name] != value for name, value in thresholds.items()):
        limits += " (by a rule)"
    if not any(group["mature"] for group in report["groups"].values()):
        limits += "; it says little until a group is learnt"
    return f"{confidence:.2f} {gauge(confidence, challenge)} {limits}"


def group_table(report: Status) -> list[str]:
    unused = report["unused_groups"]
    rows = (
        _group_row(name, group) for name, group in report["groups"].items() if name not in unused
    )
    return table(("Group", "Confidence", "Weight", "Age", "Detail"), rows)


def _group_row(name: str, group: dict[str, Any]) -> tuple[str, ...]:
    age = "-" if group["age"] is None else spoken(group["age"])
    if group["u"] is not None:
        members = ", ".join(f"{member} {u:.2f}" for member, u in group["members"].items())
        return name, f"{group['u']:.2f}", f"{group['weight']:.2f}", age, members
    is_learning = group["abstains"] == "learning" and not group["mature"]
    why = maturity(group["progress"]) if is_learning else f"no opinion: {group['abstains']}"
    return name, "-", "-", age, why
