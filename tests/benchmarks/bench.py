"""What the benchmarks share: a generated owner, and guards that know them."""

import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from substitution_guard.events import Event, Move, Scroll
from substitution_guard.platforms.pointer import Pointer
from substitution_guard.storage.snapshots import Snapshots
from substitution_guard.storage.store import Store

from ..generated.person import HAND, RESIDENT, WORKER, taps
from ..generated.phone import THUMB, WALKER
from ..generated.typing import OWNER, Typist
from ..rigs.companions import PHONE
from ..rigs.guard import Guard
from ..rigs.processes import Processes
from ..support import write_trace
from .household import KEPT_DAYS, add_people_and_devices, fill_history

TYPIST = Typist(OWNER.seed, OWNER.hold, gap=0.1)


def keys(count: int, **how) -> list[Event]:
    """Return the owner's typing, at ten keys a second."""
    events = TYPIST.events(count, **how)
    start = events[0].t
    stretch = count / 10 / (events[-1].t - start)
    return [replace(event, t=start + (event.t - start) * stretch) for event in events]


def pointing(strokes: int, seed: int = 0) -> list[Event]:
    """Return a report every millisecond, with none of the rests that a hand takes."""
    events = (e for e in HAND.events(strokes, seed, rate=1000) if type(e) is not Scroll)
    return [replace(event, t=1e9 + number / 1000) for number, event in enumerate(events)]


def _as_collected(events: list[Event]) -> list[Event]:
    pointer = Pointer("")
    for event in events:
        if type(event) is Move:
            pointer.move(event.t, event.dx, event.dy)
        else:
            pointer.button(event.t, event.code, event.down)
    return pointer.take()


class Bench:
    """Whatever a benchmark starts is ended by `cleanup`, before the next begins."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.cleanup = folder, ExitStack()

    def processes(self) -> Processes:
        processes = Processes(Path(tempfile.mkdtemp(dir=self._folder)))
        self.cleanup.callback(processes.end_all)
        return processes

    def guard(self) -> Guard:
        """Return a guard, not yet started, with every group mature."""
        guard = self._untaught()
        shutil.copytree(self._taught_home, guard.home)
        guard.set_profile(policy={"companions": [PHONE]})
        return guard

    def household(self) -> Guard:
        """Return one that also has five people, sixteen devices and a year's history."""
        guard = self._untaught()
        shutil.copytree(self._full_home, guard.home)
        guard.set_profile(policy={"companions": [PHONE]}, history={"keep": f"{KEPT_DAYS}d"})
        return guard

    def _untaught(self) -> Guard:
        processes = self.processes()
        return Guard(processes, processes.folder / "home")

    @cached_property
    def _taught_home(self) -> Path:
        teacher = self._untaught()
        teacher.ctl("enroll", *self._traces)
        # The day's one snapshot, which a first save would else take.
        Snapshots(Store(teacher.paths.store)).take_if_due()
        return teacher.home

    @cached_property
    def _full_home(self) -> Path:
        guard = self.guard()
        add_people_and_devices(guard.paths)
        fill_history(guard.paths)
        return guard.home

    @cached_property
    def _traces(self) -> list[str]:
        typing, strokes = keys(30_000), _as_collected(pointing(250))
        traces = {
            "typing": typing,
            "taps": taps(typing[:12_000]),
            "pointer": [
                replace(event, t=event.t + 3600 * hour) for hour in range(6) for event in strokes
            ],
            "touch": THUMB.swipes(300),
            "gait": WALKER.walk(300),
            "focus": WORKER.focus(5000),
            "commands": WORKER.commands(5000),
            "places": RESIDENT.days(30),
        }
        return [write_trace(self._folder / name, events) for name, events in traces.items()]
