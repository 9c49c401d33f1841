"""Whole commands, against the least that Python could do, and against a tenth of the input."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from substitution_guard.events import Companion, Event

from ..generated.person import HAND, WORKER
from ..generated.phone import START, THUMB, WALKER
from ..rigs.companions import PHONE
from ..rigs.processes import Processes
from ..support import wait_for, write_trace
from .bench import TYPIST, Bench, keys
from .household import KEPT_DAYS, fill_history
from .measures import Figure, cpu_seconds
from .sources import Feed

KEYS = 300_000
# In this order, so that the owner is verified for as long as that matters.
EVERYDAY = (
    *("require", "status", "history", "explain", "people", "protect", "undo", "profile show"),
    *("report -", "protect Signal", "answer not-me a00000", "guest 1m", "pause", "resume"),
)
OCCASIONAL = ("people add Ana",)
BARE_LOOP = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
# A child's peak memory starts from its parent's, so a small parent starts it.
METER = """import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
assert not done.returncode, done.stderr
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def start(bench: Bench) -> Iterator[Figure]:
    guard, _ = Feed(bench).serve(bench.guard())
    guard.feed(keys(100, sitting=1))
    wait_for(lambda: guard.status()["verified"], "the owner to be recognised")
    names = ("status", "require")
    commands = [("guardctl", "--home", guard.home, name) for name in names]
    bare, *costs = _costs(guard.processes, 15, (sys.executable, "-c", "pass"), *commands)
    for name, cost in zip(names, costs, strict=True):
        taken, floor = 1000 * cost.seconds, 1000 * bare.seconds
        yield Figure(f"`guardctl {name}`", taken, "ms", floor, "a bare Python start", 4)


def everyday(bench: Bench) -> Iterator[Figure]:
    guard, (pid,) = Feed(bench).serve(bench.household())
    guard.ask("read_history", most=0)  # Its first save checks the whole file.
    guard.feed(keys(100, sitting=1, device="Keyboard 0"))
    wait_for(lambda: guard.status()["verified"], "the owner to be recognised")
    for way, goal in (*((way, 0.5) for way in EVERYDAY), *((way, None) for way in OCCASIONAL)):
        command = ("guardctl", "--home", guard.home, *way.split())
        runs = []
        for _ in range(3):
            before = cpu_seconds(pid)  # The guard's share of the work counts too.
            runs.append(_cost(guard.processes, command).seconds + cpu_seconds(pid) - before)
        yield Figure(f"`{way}`, in a full home", median(runs), "s", goal=goal)


def replay(bench: Bench) -> Iterator[Figure]:
    guard = bench.guard()
    trace = write_trace(guard.processes.folder / "keys.jsonl", TYPIST.events(KEYS, sitting=1))
    ways = {
        f"`replay` of {KEYS:,} keys": (guard.home, "replay"),
        f"`replay --json` of {KEYS:,} keys": (guard.home, "replay", "--json"),
        f"`replay` of {KEYS:,} keys, in a full home": (bench.household().home, "replay"),
    }
    commands = [("guardctl", "--home", *way, trace) for way in ways.values()]
    bare, *costs = _costs(guard.processes, 3, (sys.executable, "-c", BARE_LOOP, trace), *commands)
    for what, cost in zip(ways, costs, strict=True):
        yield Figure(what, cost.seconds, "s", bare.seconds, "a `json.loads` loop", 8)


def scale(bench: Bench) -> Iterator[Figure]:
    guard = bench.guard()
    processes = guard.processes
    least, usual, large = (
        write_trace(processes.folder / f"{number}.jsonl", events)
        for number, events in enumerate((TYPIST.events(100), _hours(1), _hours(10)))
    )
    for way in ("replay --learn", "score", "enroll"):
        command = ("guardctl", "--home", guard.home, *way.split())
        start, small, big = _costs(
            processes, 3, *((*command, one) for one in (least, usual, large))
        )
        what = f"`{way}` of ten times the input"
        # Starting costs the same for any input, and would hide growth.
        taken, floor = big.seconds - start.seconds, small.seconds - start.seconds
        yield Figure(f"{what}: time", taken, "s", floor, "of one time", 12)
        yield Figure(f"{what}: memory", big.megabytes, "MB", small.megabytes, "of one time", 1.2)


def looking_back(bench: Bench) -> Iterator[Figure]:
    small, big = bench.guard(), bench.guard()
    fill_history(small.paths, KEPT_DAYS // 10)
    fill_history(big.paths)
    for way in ("history", "explain", "report -", "tune"):
        commands = (("guardctl", "--home", one.home, *way.split()) for one in (small, big))
        tenth, whole = _costs(big.processes, 3, *commands)
        what = f"`{way}` of ten times the history"
        yield Figure(what, whole.seconds, "s", tenth.seconds, "of one time", 12)


def _hours(count: int) -> list[Event]:
    """Return hours of use, each with keys, strokes, swipes, a walk, programs and a companion."""
    events: list[Event] = []
    for hour in range(count):
        t = START + 3600 * hour
        events += TYPIST.events(2000, hour, start=t)
        events += HAND.events(100, hour, start=t + 600)
        events += THUMB.swipes(200, t + 1200, hour)
        events += WALKER.walk(300, t + 1800, seed=hour)
        events += WORKER.focus(30, t, seed=hour)
        events += [Companion(t + 3000 + n, PHONE, near=n % 2 == 0) for n in range(21)]
    return sorted(events, key=attrgetter("t"))


def _costs(processes: Processes, runs: int, *commands: Sequence[object]) -> list[Cost]:
    """Run the commands by turns, so that other work weighs on all alike, and return medians."""
    rounds = [[_cost(processes, command) for command in commands] for _ in range(runs)]
    return [Cost(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]


def _cost(processes: Processes, command: Sequence[object]) -> Cost:
    told = subprocess.check_output([sys.executable, "-S", "-c", METER, *command], env=processes.env)
    return Cost(*map(float, told.split()))
