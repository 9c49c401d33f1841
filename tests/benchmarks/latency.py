"""From writing the deciding key to the daemon's socket, to its lock request arriving on the bus."""

import time
from collections.abc import Iterator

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
            delays.append(_one_alarm(guard, bus, attack))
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


def _one_alarm(guard: Guard, bus: Bus, attack: list[Event]) -> float:
    guard.feed(attack[:-1])
    requests, deciding = bus.lock_requests, as_lines(attack[-1:]).encode()
    with connect(guard.paths) as sensor:
        sensor.sendall(FEED)
        assert guard.state() == "guarding"
        sent = time.perf_counter()
        sensor.sendall(deciding)
        while bus.lock_requests == requests and time.perf_counter() - sent < 5:
            time.sleep(0.0002)
        assert bus.lock_requests > requests, "no lock was asked for"
        return time.perf_counter() - sent


def _lock_and_unlock(guard: Guard, bus: Bus) -> None:
    bus.set_locked_hint(True)
    guard.await_state("locked")
    time.sleep(SHORTEST_LOCK + 0.05)  # A briefer lock is taken to have failed.
    bus.set_locked_hint(False)
    wait_for(lambda: guard.state() != "locked", "the unlock")
    guard.ask("resume")  # Every third alarm backs off.
