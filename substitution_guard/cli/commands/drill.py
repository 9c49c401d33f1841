"""`guardctl drill`."""

import os
import select
import signal
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from ...control import protocol
from ...control.client import request
from ...durations import spoken
from ...engine.explanations import summary
from ...errors import BadInput
from ...storage.paths import Home
from ..client import Client
from ..options import duration_type
from ..views.layout import is_live_terminal, labelled, sparkline, wrapped
from ..views.output import echo_json, echo_lines, json_option, live_screen
from ..views.status import Status, confidence_against_thresholds, group_table
from ..views.wording import acted, counted
from .history import reason_lines

LONGEST = 1200.0
REFRESH = 0.25
# When time is up, the friend has this long to finish the sentence before the real guard is back.
OVERTIME = 15.0
QUIET = 1.5

INVITATION = (
    "Hand over the keyboard. Type here, where nothing is shown or kept, or in any window. "
    "Nothing locks and nothing is learnt. Ctrl-C ends the drill."
)
PASSAGE = (
    "Something to copy: the last train had left by the time we found the station, so we walked "
    "home along the river and talked about what we would do with the rest of the summer."
)


@click.command(epilog="Example: guardctl drill 5m")
@click.argument("duration", type=duration_type, default="2m", metavar="[DURATION]")
@json_option
@click.pass_obj
def drill(home: Home, duration: float, as_json: bool) -> None:
    """Let a friend try, and see where it would have locked.

    Nothing locks and nothing is learnt. It needs the PIN, and ends after DURATION (2m unless
    given, and 20m at most) or at Ctrl-C. On a phone, they can also snatch it and run.
    """
    if not 1 <= duration <= LONGEST:
        raise BadInput(f"the duration must be from 1s to {spoken(LONGEST)}")
    Client(home).ask(protocol.Drill(duration + OVERTIME))
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), _keys_discarded():
            _follow(home, shows=is_live_terminal() and not as_json)
    finally:
        report = request(home, protocol.Status())
        if _is_on(report):  # A pause that began since is not ours to end.
            report = request(home, protocol.Resume())
    outcome = report["drill"] or {"keys": 0, "alarms": []}
    if as_json:
        alarms = [alarm | {"summary": summary(alarm)} for alarm in outcome["alarms"]]
        echo_json({"keys": outcome["keys"], "alarms": alarms})
    else:
        echo_lines(_conclusion(outcome, report))


def _is_on(report: Status) -> bool:
    return bool(report["pause"] and report["pause"]["why"] == "drill")


def _follow(home: Home, shows: bool) -> None:
    if not shows:
        click.echo("\n".join(wrapped(INVITATION)), err=True)
        for _ in _progress(home):
            pass
        return
    trail: list[float] = []
    alarms = 0
    with live_screen() as show:
        for report in _progress(home):
            # An alarm puts the confidence back at once, so its low point is never seen here.
            trail += [alarm["confidence"] for alarm in report["drill"]["alarms"][alarms:]]
            alarms = len(report["drill"]["alarms"])
            if trail[-1:] != [report["confidence"]]:
                trail.append(report["confidence"])
            show(_frame(report, trail[-60:]))


def _progress(home: Home) -> Iterator[Status]:
    """Yield the status until time is up and the typing has stopped."""
    keys, typed_at = 0, -QUIET
    while _is_on(report := request(home, protocol.Status())):
        yield report
        if _wait_for_keys(REFRESH) or report["drill"]["keys"] != keys:
            keys, typed_at = report["drill"]["keys"], time.monotonic()
        if report["drill"]["ends_in"] <= OVERTIME and time.monotonic() - typed_at > QUIET:
            return
    if time.monotonic() - typed_at <= QUIET:
        while _wait_for_keys(QUIET):
            pass


def _wait_for_keys(wait: float) -> bool:
    """Sleep, and return whether anything has been typed at this terminal."""
    time.sleep(wait)
    is_waiting = sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]
    return bool(is_waiting and os.read(sys.stdin.fileno(), 4096))


@contextmanager
def _keys_discarded() -> Iterator[None]:
    """What the friend types must not be shown, nor be left for the shell to run."""
    if not sys.stdin.isatty():
        yield
        return
    before, (input_modes, *middle, local_modes, in_speed, out_speed, keys) = (
        termios.tcgetattr(sys.stdin) for _ in range(2)
    )
    keys[termios.VSUSP] = keys[termios.VQUIT] = b"\0"
    keys[termios.VMIN], keys[termios.VTIME] = 1, 0
    modes = [input_modes & ~termios.IXON, *middle, local_modes & ~(termios.ECHO | termios.ICANON)]
    termios.tcsetattr(sys.stdin, termios.TCSANOW, [*modes, in_speed, out_speed, keys])
    try:
        yield
    finally:
        with suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _frame(report: Status, trail: list[float]) -> list[str]:
    so_far = report["drill"]
    left = so_far["ends_in"] - OVERTIME
    clock = f"{spoken(left)} left" if left > 0 else "TIME IS UP, please stop typing"
    rows = [
        ("Drill", f"{clock}; {counted(so_far['keys'], 'key')} so far"),
        ("Confidence", confidence_against_thresholds(report)),
        ("Recent", sparkline(trail)),
    ]
    lines = [*wrapped(INVITATION), "", *wrapped(PASSAGE), "", *labelled(rows)]
    lines += ["", *group_table(report), ""]
    for alarm in reversed(so_far["alarms"]):
        lead = f"Key {alarm['keys']}: would" if alarm["keys"] else "Would"
        lines += wrapped(summary(alarm), f"{lead} {acted(alarm)}: ")
    return lines


def _conclusion(outcome: dict[str, Any], report: Status) -> Iterator[str]:
    keys, alarms = counted(outcome["keys"], "key"), outcome["alarms"]
    if alarms:
        first = alarms[0]
        verb = "asked for the PIN" if first["action"] == "challenge" else "locked"
        # Swipes and a snatch come with no keys.
        when = f" after {counted(first['keys'], 'key')}," if first["keys"] else ""
        among = f" in {keys}" if outcome["keys"] else ""
        yield from wrapped(
            f"The guard would have {verb}{when} at a confidence of {first['confidence']:.2f}. "
            f"In all, {counted(len(alarms), 'alarm')}{among}."
        )
        yield from ("", *reason_lines(first), "")
    elif outcome["keys"]:
        yield from wrapped(
            f"The guard would not have stopped this person in {keys}. Some people take a few "
            "hundred; `guardctl tune` shows what a stricter profile would cost you."
        )
    else:
        yield "No alarm, and no keys were seen. If somebody did type: guardctl doctor"
    yield f"The drill is over, and nothing was learnt. State: {report['state']}."
