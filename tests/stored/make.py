"""Writes what this version stores about a generated owner, for every later version to open."""

import shutil
import tempfile
from pathlib import Path

from ..generated.person import HAND, RESIDENT, WORKER, taps
from ..generated.phone import THUMB, WALKER
from ..generated.typing import OWNER, QUICK, STRANGER
from ..rigs.guard import PIN, Guard
from ..rigs.processes import Processes
from ..support import wait_for, write_trace

# Oldest first. There is a new one whenever the store's format or the history's goes up.
SAMPLES = sorted(Path(__file__).parent.glob("format-*"), key=lambda path: int(path.name[7:]))
# The library's members are stored in a form of their own.
CHOSEN = {"pointer": {"members": ["gde", "pga"], "combiner": "tupso"}}


def make(processes, target):
    guard, folder = Guard(processes, processes.folder / "home"), processes.folder
    keys = OWNER.events(4000)
    traces = [keys, taps(keys), HAND.events(1100), WORKER.focus(3000), RESIDENT.days(8)]
    traces += [THUMB.swipes(220), WALKER.walk(90)]
    guard.ctl("enroll", *(write_trace(folder / str(n), trace) for n, trace in enumerate(traces)))
    guard.ctl("enroll", "--person", "Sam", write_trace(folder / "sam", QUICK.events(600)))
    guard.set_profile(extends="relaxed", groups=CHOSEN, response={"pinentry": ["true"]})
    guard.set_pin()
    guard.start()
    wait_for(lambda: "trained" in guard.log.read_text(), "the ensemble", 120)
    guard.feed(OWNER.events(300, sitting=1))
    guard.feed(STRANGER.events(300))
    wait_for(lambda: (guard.status()["last_alarm"] or {}).get("ended"), "the alarm's end")
    guard.stop()

    target.mkdir()
    guard.ctl("export", "--places", target / "export.zip", stdin=PIN)
    for path in (guard.paths.store, guard.paths.history):
        shutil.copy(path, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        started = Processes(Path(scratch))
        try:
            make(started, Path(__file__).with_name(f"format-{len(SAMPLES) + 1}"))
        finally:
            started.end_all()
