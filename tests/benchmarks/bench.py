"""What the benchmarks share: a generated owner, guards that know them, and the released code."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from substitution_guard.events import Event, Move, Scroll
from substitution_guard.platforms.linux.input.pointer import Pointer
from substitution_guard.storage.snapshots import Snapshots
from substitution_guard.storage.store import Store

from ..generated.person import HAND, RESIDENT, WORKER, taps
from ..generated.phone import THUMB, WALKER
from ..generated.typing import OWNER, Typist
from ..rigs.companions import PHONE
from ..rigs.guard import Guard
from ..rigs.lockers import put_on_path
from ..rigs.processes import Processes
from ..support import ROOT, write_trace

RELEASED = "4a186e2"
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
        self._homes: dict[Path | None, Path] = {}

    def processes(self) -> Processes:
        processes = Processes(Path(tempfile.mkdtemp(dir=self._folder)))
        self.cleanup.callback(processes.end_all)
        return processes

    @cached_property
    def released(self) -> Path | None:
        archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASED], capture_output=True)
        if archive.returncode:
            return None
        (code := self._folder / "released").mkdir()
        subprocess.run(["tar", "-xC", code], input=archive.stdout, check=True)
        return code

    def guard(self, code: Path | None = None) -> Guard:
        """Return a guard, not yet started, with every group mature. `code` is another version's."""
        if code not in self._homes:
            teacher = self._untaught(code)
            teacher.ctl("enroll", *self._traces)
            if code is None:  # The day's one snapshot, which a first save would else take.
                Snapshots(Store(teacher.paths.store)).take_if_due()
            self._homes[code] = teacher.home
        guard = self._untaught(code)
        shutil.copytree(self._homes[code], guard.home)
        if code is None:
            guard.set_profile(policy={"companions": [PHONE]})
        else:  # Its alarms are not in question, and would stop it reading.
            guard.set_profile(extends="observe")
        return guard

    def _untaught(self, code: Path | None) -> Guard:
        processes = self.processes()
        if code is not None:
            run_as_guardctl(processes, "tests.benchmarks.other_version", code)
        return Guard(processes, processes.folder / "home")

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


def run_as_guardctl(processes: Processes, module: str, argument: object) -> None:
    command = f'PYTHONPATH={ROOT} exec {sys.executable} -m {module} {argument} "$@"'
    put_on_path(processes, "guardctl", command)
