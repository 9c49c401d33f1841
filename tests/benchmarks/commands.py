"""Whole commands, against the least that Python could do. Each time is the best of several."""

import subprocess
import sys
import time
from collections.abc import Iterator

from ..generated.typing import OWNER
from ..rigs.processes import Processes
from ..support import write_trace
from .measures import Figure, mature_guard

KEYS = 300_000
BARE_LOOP = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
# A child's peak memory starts from its parent's, so a small parent starts it.
PEAK = (
    "import resource, subprocess, sys\n"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def status(processes: Processes) -> Iterator[Figure]:
    guard = mature_guard(processes)
    guard.start()
    bare = _seconds(processes, 30, sys.executable, "-c", "pass")
    asked = _seconds(processes, 30, "guardctl", "--home", guard.home, "status")
    yield Figure("guardctl status", 1000 * asked, "ms")
    yield Figure("  against a bare Python start", asked / bare, "times", 12)


def replay(processes: Processes) -> Iterator[Figure]:
    command = ("guardctl", "--home", mature_guard(processes).home, "replay")
    events = OWNER.events(KEYS, sitting=1)
    long = write_trace(processes.folder / "long.jsonl", events)
    short = write_trace(processes.folder / "short.jsonl", events[: len(events) // 10])
    bare = _seconds(processes, 3, sys.executable, "-c", BARE_LOOP, long)
    for options in ((), ("--json",)):
        ratio = _seconds(processes, 3, *command, *options, long) / bare
        yield Figure(f"{' '.join(['replay', *options])} against json.loads", ratio, "times", 8)
    more = _peak_megabytes(processes, *command, long) - _peak_megabytes(processes, *command, short)
    yield Figure("  more memory for ten times the trace", more, "MB", 2)


def _seconds(processes: Processes, runs: int, *command: object) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run(command, env=processes.env, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - began)
    return min(times)


def _peak_megabytes(processes: Processes, *command: object) -> float:
    kibibytes = subprocess.check_output([sys.executable, "-c", PEAK, *command], env=processes.env)
    return int(kibibytes) * 1024 / 1e6
