"""From writing the deciding key to the daemon's socket, to its lock request or its prompt."""

import time
from collections.abc import Callable, Iterator
from statistics import median

from Xlib import X

from substitution_guard.control.client import connect
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import decide
from substitution_guard.events import Event
from substitution_guard.platforms.screen import SHORTEST_LOCK
from substitution_guard.profile.files import load_profile
from substitution_guard.storage.packing import stored_owner
from substitution_guard.storage.store import Store

from ..generated.typing import STRANGER
from ..rigs.bus import Bus
from ..rigs.desktop import Desktop
from ..rigs.guard import FEED, Guard
from ..support import as_lines, wait_for
from .bench import Bench
from .measures import Figure

ALARMS = 9


def latency(bench: Bench) -> Iterator[Figure]:
    guard = bench.guard()
    bus = Bus(guard.processes)
    bench.cleanup.callback(bus.close)
    attack = _up_to_the_alarm(guard)
    guard.start()
    _lock_and_unlock(guard, bus)  # Each attack begins with the owner verified.
    for refits in (False, True):
        delays, during_refit = [], 0
        for number in range(ALARMS):
            if refits and not guard.child("python"):
                # Each change of members makes the daemon train the pointer's ensemble again.
                members = [["adifa_hm", "pga"], ["adifa_gm", "gde"]][number % 2]
                settings = {"groups": {"pointer": {"members": members, "combiner": "tupso"}}}
                guard.ask("use_profile", settings=settings, source="benchmark")
            before = bus.lock_requests
            delays.append(_one_alarm(guard, attack, lambda n=before: bus.lock_requests > n))
            during_refit += bool(guard.child("python"))
            _lock_and_unlock(guard, bus)
        assert not refits or during_refit > ALARMS / 2
        what = "Deciding key to lock request, worst" + (", training" if refits else "")
        yield Figure(what, 1000 * max(delays), "ms", goal=20)


def _up_to_the_alarm(guard: Guard) -> list[Event]:
    profile, events = load_profile(), STRANGER.events(500)
    engine = Engine(stored_owner(Store(guard.paths.store).read()), profile, learns=False)
    for count, event in enumerate(events, 1):
        if (update := engine.observe(event)) and decide(update, profile.policy):
            return events[:count]
    raise AssertionError("the generated stranger raised no alarm")


def _one_alarm(guard: Guard, attack: list[Event], has_responded: Callable[[], bool]) -> float:
    guard.feed(attack[:-1])
    deciding = as_lines(attack[-1:]).encode()
    with connect(guard.paths) as sensor:
        sensor.sendall(FEED)
        assert guard.state() == "guarding"
        sent = time.perf_counter()
        sensor.sendall(deciding)
        while not has_responded():
            assert time.perf_counter() - sent < 5, "there was no response"
            time.sleep(0.0002)
        return time.perf_counter() - sent


def _lock_and_unlock(guard: Guard, bus: Bus) -> None:
    bus.set_locked_hint(True)
    guard.await_state("locked")
    time.sleep(SHORTEST_LOCK + 0.05)  # A briefer lock is taken to have failed.
    bus.set_locked_hint(False)
    wait_for(lambda: guard.state() != "locked", "the unlock")
    guard.ask("resume")  # Every third alarm backs off.


def prompt(bench: Bench) -> Iterator[Figure]:
    """Until the window that was being typed at is told that the keyboard has been taken."""
    guard = bench.guard()
    desktop, attack = Desktop(guard.processes), _up_to_the_alarm(guard)
    bus = Bus(guard.processes)
    bench.cleanup.callback(bus.close)
    guard.set_pin()
    guard.start()
    desktop.open_window("Editor", event_mask=X.FocusChangeMask)
    wait_for(lambda: desktop.focused_class() == "Editor", "the editor")
    delays = []
    for _ in range(ALARMS):
        _lock_and_unlock(guard, bus)
        wait_for(lambda: not guard.processes.find("gtk_overlay"), "the last prompt to go")
        _has_lost_keys(desktop)
        delays.append(_one_alarm(guard, attack, lambda: _has_lost_keys(desktop)))
    yield Figure("Deciding key to the prompt's keys, median", 1000 * median(delays), "ms", goal=300)


def _has_lost_keys(desktop: Desktop) -> bool:
    events = [desktop.display.next_event() for _ in range(desktop.display.pending_events())]
    return any(event.type == X.FocusOut and event.mode == X.NotifyGrab for event in events)
