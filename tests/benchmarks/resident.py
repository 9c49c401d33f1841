"""The real daemon on Xvfb and a private bus: its memory, and its share of a core."""

import time
from collections.abc import Callable, Iterator

from Xlib import X
from Xlib.ext import xtest

from substitution_guard.daemon.saver import SAVE_AFTER
from substitution_guard.events import Button, Move
from substitution_guard.groups.typing.habits import REFIT_FULL_AFTER

from ..generated.pointer import Hand
from ..generated.typing import OWNER, Typist
from ..rigs.bus import Bus
from ..rigs.desktop import Desktop
from ..rigs.processes import Processes
from .measures import Figure, cpu_seconds, mature_guard, resident_megabytes, wake_ups

# Long enough to take in a save and a refit.
TYPING_SECONDS = max(SAVE_AFTER, REFIT_FULL_AFTER / 10) + 10
SECONDS = 30


def resident(processes: Processes) -> Iterator[Figure]:
    bus, desktop, guard = Bus(processes), Desktop(processes), mature_guard(processes)
    guard.set_profile(extends="observe")
    guard.start()
    pid = guard.daemon.pid
    desktop.open_window("Editor")
    status = guard.status()
    assert all(g["mature"] or n in status["unused_groups"] for n, g in status["groups"].items())

    def share_of_a_core(work: Callable[[], object]) -> float:
        began, used = time.monotonic(), cpu_seconds(pid)
        work()
        return 100 * (cpu_seconds(pid) - used) / (time.monotonic() - began)

    # Untimed: enough to be learnt, so that the models are saved and refitted as in use.
    guard.feed(OWNER.events(2000, sitting=1, start=time.time() - 400))
    keys = Typist(OWNER.seed, OWNER.hold, gap=0.1).events(int(10 * TYPING_SECONDS))
    yield Figure("10 keys a second", share_of_a_core(lambda: desktop.play(keys)), "%", 0.5)
    assert guard.status()["groups"]["typing"]["age"] < 10
    yield Figure("memory, all groups mature, while typing", resident_megabytes(pid), "MB", 70)

    strokes = [e for e in Hand().events(400, seed=1, rate=1000) if isinstance(e, Move | Button)]
    yield Figure("a 1,000 Hz mouse", share_of_a_core(lambda: _point(desktop, strokes)), "%", 4)
    assert guard.status()["groups"]["pointer"]["age"] < 10

    time.sleep(SAVE_AFTER + 5)
    woken = wake_ups(pid)
    yield Figure("idle", share_of_a_core(lambda: time.sleep(SECONDS)), "%", 0.1)
    yield Figure("idle wake-ups", (wake_ups(pid) - woken) * 60 / SECONDS, "/min", 0)
    yield Figure("memory, all groups mature, at rest", resident_megabytes(pid), "MB", 70)
    bus.close()


def _point(desktop: Desktop, events: list[Move | Button]) -> None:
    """Send a report every millisecond, with none of the rests that a hand takes."""
    began = time.monotonic()
    for number, event in enumerate(events[: int(1000 * SECONDS)]):
        time.sleep(max(0, began + number / 1000 - time.monotonic()))
        if isinstance(event, Move):
            xtest.fake_input(desktop.display, X.MotionNotify, True, x=event.dx, y=event.dy)
        else:
            xtest.fake_input(desktop.display, X.ButtonPress if event.down else X.ButtonRelease, 1)
        desktop.display.flush()
