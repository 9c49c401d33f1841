"""The real daemon, with a private bus: its share of a core, its wake-ups and its memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from statistics import median
from typing import NamedTuple

from substitution_guard.daemon.saver import SAVE_AFTER
from substitution_guard.events import Event, Move
from substitution_guard.groups.typing.histograms import REFIT_FULL_AFTER
from substitution_guard.platforms.android.collectors.readings import PRINT_EVERY

from ..generated.apps import HOUR
from ..generated.phone import WALKER
from ..rigs.guard import Guard
from ..rigs.phone import Phone
from ..rigs.processes import Processes
from ..support import wait_for
from .bench import Bench, keys, pointing
from .measures import Figure, resident_megabytes, shares_of_a_core, wake_ups
from .sources import X11, Evdev, Feed, Source, SystemMode, X11WithTray, start_floor

# Long enough to take in a save.
TYPING_SECONDS = int(SAVE_AFTER) + 2
SECONDS = 10
ONLY_READS = "a loop that only reads"
BARE = "import asyncio, sqlite3, numpy; print(flush=True); input()"


class Scene(NamedTuple):
    source: Source
    guard: Guard
    pids: list[int]


def typing(bench: Bench) -> Iterator[Figure]:
    sources = [kind(bench) for kind in (X11, X11WithTray, Evdev, SystemMode, Feed)]
    scenes = [Scene(source, *source.serve(bench.guard())) for source in sources]
    sources.append(crowded := Feed(bench))
    crowded.name += ", in a full home"
    scenes.append(Scene(crowded, *crowded.serve(bench.household())))
    floors = [source.floor() for source in sources]
    for scene in scenes:
        if type(scene.source) is not SystemMode:  # So that a refit falls due meanwhile.
            scene.guard.feed(keys(REFIT_FULL_AFTER, sitting=9, start=time.time() - 160))

    # The stand-in for evdev's ioctls loads much into the guard.
    sizes = {one.guard: [] for one in scenes if not isinstance(one.source, Evdev)}
    pids = [*floors, *(pid for scene in scenes for pid in scene.pids)]
    shares = shares_of_a_core(pids, partial(_type_and_weigh, sources, sizes))
    for (source, guard, own), floor in zip(scenes, floors, strict=True):
        _check_judged(guard, "typing")
        share = sum(shares[pid] for pid in own)
        yield Figure(f"10 keys a second, {source.name}", share, "%", shares[floor], ONLY_READS, 2)
    bare = _bare_megabytes(bench.processes())
    for source, guard, _ in scenes:
        if read := sizes.get(guard):
            yield Figure(f"Memory, {source.name}", median(read), "MB", bare, "a bare Python", 2)
    highest = max(sizes[scenes[0].guard])
    yield Figure(f"Memory, {X11.name}, at its highest", highest, "MB", bare, "a bare Python")


def _type_and_weigh(sources: list[Source], sizes: dict[Guard, list[float]]) -> None:
    with ThreadPoolExecutor(len(sources)) as typists:
        under_way = [
            typists.submit(source.play, keys(10 * TYPING_SECONDS, sitting=sitting))
            for sitting, source in enumerate(sources, 1)
        ]
        while wait(under_way, timeout=1).not_done:
            for guard, read in sizes.items():
                read.append(resident_megabytes(guard.daemon.pid))
    for typist in under_way:
        typist.result()


def pointer(bench: Bench) -> Iterator[Figure]:
    events = pointing(5 * SECONDS, seed=1)[: 1000 * (2 + SECONDS)]
    shares = {}
    for kind in (X11, Evdev, Feed):
        shares[kind] = _while_pointing(kind(bench), bench.guard(), events)
        yield Figure(f"A 1,000 Hz mouse, {kind.name}", shares[kind], "%", goal=2)
        bench.cleanup.close()
    eightfold = [
        replace(event, t=event.t + part / 8000)
        for event in events
        for part in range(8 if type(event) is Move else 1)
    ]
    guard = bench.guard()
    guard.set_profile(extends="observe")  # Strokes eight times as long are not the owner's.
    share = _while_pointing(Evdev(bench), guard, eightfold)
    # Like any input, it may cost a fifth more than in proportion.
    what = f"An 8,000 Hz mouse, {Evdev.name}"
    yield Figure(what, share, "%", shares[Evdev], "at 1,000 Hz", 8 * 1.2)


def _while_pointing(source: Source, guard: Guard, events: list[Event]) -> float:
    """Return the guard's share of a core in the last `SECONDS` of the events."""
    guard, (pid,) = source.serve(guard)
    warm = sum(event.t < events[-1].t - SECONDS for event in events)
    source.play(events[:warm])
    shares = shares_of_a_core([pid], partial(source.play, events[warm:]))
    _check_judged(guard, "pointer")
    return shares[pid]


def idle(bench: Bench) -> Iterator[Figure]:
    scenes = []
    for kind in (X11WithTray, SystemMode):
        source = kind(bench)
        scenes.append(Scene(source, *source.serve(bench.guard())))
        source.play(keys(15, sitting=1))
        source.play(pointing(5, seed=1)[:1500])
    time.sleep(2)  # The readers find that the input has ended.
    before = [sum(map(wake_ups, scene.pids)) for scene in scenes]
    time.sleep(SECONDS)
    for scene, earlier in zip(scenes, before, strict=True):
        woken = sum(map(wake_ups, scene.pids)) - earlier
        # The watchdog's beat may fall within the time.
        yield Figure(f"Wake-ups in {SECONDS} idle seconds, {scene.source.name}", woken, "", goal=1)


def phone(bench: Bench) -> Iterator[Figure]:
    guard = bench.guard()
    walk = [(one.t, one.x, one.y, one.z) for one in WALKER.walk(120, start=0, seed=1)]
    # The app serves one reader, so the floor has a phone of its own.
    other = bench.processes()
    for processes in (guard.processes, other):
        device = Phone(processes)
        device.set(tells_screen="")
        device.move(walk)
    guard.start()
    name = "lsm6dso Accelerometer Non-wakeup"
    options = ("-s", name, "-d", str(round(1000 * PRINT_EVERY)), "-n", "2000")
    sensor = other.start(
        "termux-sensor", *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with sensor.stdout as readings:
        floor, pid = start_floor(bench, readings), guard.daemon.pid
    wait_for(lambda: guard.status()["groups"]["gait"]["u"], "an opinion of the walk")
    shares = shares_of_a_core((pid, floor), partial(time.sleep, 3 * SECONDS))
    _check_judged(guard, "gait")
    what = "A phone's accelerometer, walking"
    yield Figure(what, shares[pid], "%", shares[floor], ONLY_READS, 2.5)
    bare = _bare_megabytes(bench.processes())
    yield Figure("Memory, a phone", resident_megabytes(pid), "MB", bare, "a bare Python", 2)


def _check_judged(guard: Guard, group: str) -> None:
    status = guard.status()
    assert all(one["mature"] for one in status["groups"].values())
    assert status["groups"][group]["age"] < 10
    alarm = status["last_alarm"]
    assert alarm is None or alarm["t"] < time.time() - HOUR, alarm  # A full home has old ones.


def _bare_megabytes(processes: Processes) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with processes.start(
        sys.executable, "-c", BARE, env={"OPENBLAS_NUM_THREADS": "1"}, **pipes
    ) as bare:
        bare.stdout.readline()
        size = resident_megabytes(bare.pid)
        bare.communicate(b"\n")
    return size
