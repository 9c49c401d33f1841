"""From writing the deciding key to the daemon's socket, to its lock request or its prompt."""

import time
from collections.abc import Callable, Iterator
from statistics import median

from Xlib import X

from substitution_guard.control.client import connect

from ..generated.typing import STRANGER
from ..rigs.bus import Bus
from ..rigs.desktop import Desktop
from ..rigs.guard import FEED, Guard
from ..support import as_lines, wait_for
from .bench import Bench
from .measures import Figure

ALARMS = 9
# After each key, before the guard is asked whether that one decided.
UNDISTURBED_FOR = 0.02


def latency(bench: Bench) -> Iterator[Figure]:
    for refits in (False, True):
        delays, during_refit = zip(*(_lock(bench, refits) for _ in range(ALARMS)), strict=True)
        assert not refits or sum(during_refit) > ALARMS / 2
        what = "Deciding key to lock request, worst" + (", training" if refits else "")
        yield Figure(what, 1000 * max(delays), "ms", goal=20)


def prompt(bench: Bench) -> Iterator[Figure]:
    delays = [_prompt(bench) for _ in range(ALARMS)]
    yield Figure("Deciding key to the prompt's keys, median", 1000 * median(delays), "ms", goal=300)


def _lock(bench: Bench, refits: bool) -> tuple[float, bool]:
    """Each alarm has a guard of its own, which has not met the stranger."""
    with bench.cleanup:
        guard = bench.guard()
        bus = Bus(guard.processes)
        bench.cleanup.callback(bus.close)
        guard.start()
        if refits:  # A change of members makes the daemon train the pointer's ensemble again.
            pointer = {"members": ["adifa_hm", "pga"], "combiner": "tupso"}
            guard.ask("use_profile", settings={"groups": {"pointer": pointer}}, source="benchmark")
        delay = _one_alarm(guard, lambda: bus.lock_requests > 0)
        return delay, bool(guard.child("python"))


def _prompt(bench: Bench) -> float:
    """Until the window that was being typed at is told that the keyboard has been taken."""
    with bench.cleanup:
        guard = bench.guard()
        desktop = Desktop(guard.processes)
        guard.set_pin()
        guard.start()
        desktop.open_window("Editor", event_mask=X.FocusChangeMask)
        wait_for(lambda: desktop.focused_class() == "Editor", "the editor")
        return _one_alarm(guard, lambda: _has_lost_keys(desktop))


def _one_alarm(guard: Guard, has_responded: Callable[[], bool]) -> float:
    """Send a stranger's keys one by one, and time the response from the last."""

    responded_at = None

    def responds_within(seconds: float) -> bool:
        nonlocal responded_at
        while responded_at is None and time.perf_counter() - sent < seconds:
            time.sleep(0.001)  # Any sooner, and looking would slow what is timed.
            responded_at = time.perf_counter() if has_responded() else None
        return responded_at is not None

    with connect(guard.paths) as sensor:
        sensor.sendall(FEED)
        for event in STRANGER.events(500):
            line, sent = as_lines([event]).encode(), time.perf_counter()
            sensor.sendall(line)
            has_decided = responds_within(UNDISTURBED_FOR) or guard.state() != "guarding"
            if has_decided:
                assert responds_within(5), "there was no response"
                return responded_at - sent
    raise AssertionError("the generated stranger got no response")


def _has_lost_keys(desktop: Desktop) -> bool:
    events = [desktop.display.next_event() for _ in range(desktop.display.pending_events())]
    return any(event.type == X.FocusOut and event.mode == X.NotifyGrab for event in events)
