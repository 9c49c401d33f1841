"""A figure, the kernel's accounts of a process, and the guard that is measured."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..generated.apps import Worker
from ..generated.mobility import Resident
from ..generated.pointer import Hand
from ..generated.typing import OWNER
from ..rigs.guard import Guard
from ..rigs.processes import Processes
from ..support import write_trace


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        limit = (
            "" if self.limit is None else f"{'OVER' if self.is_missed else 'max'} {self.limit:g}"
        )
        return f"{self.what:<52}{self.value:>8.2f} {self.unit:<6}{limit}".rstrip()


def resident_megabytes(pid: int | str) -> float:
    return _sum_of("VmRSS", Path(f"/proc/{pid}/status")) * 1024 / 1e6


def wake_ups(pid: int) -> int:
    threads = Path(f"/proc/{pid}/task").glob("*/status")
    return sum(_sum_of("voluntary_ctxt_switches", thread) for thread in threads)


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def _sum_of(field: str, file: Path) -> int:
    return sum(map(int, re.findall(rf"^{field}:\s*(\d+)", file.read_text(), re.MULTILINE)))


def mature_guard(processes: Processes) -> Guard:
    """Return a guard, not yet started, that knows a generated owner in all four groups."""
    worker = Worker.generate(1)
    traces = {
        "typing": OWNER.events(30_000),
        "pointer": Hand().events(3000),
        "focus": worker.focus(5000),
        "commands": worker.commands(5000),
        "places": Resident.generate(1).days(30),
    }
    guard = Guard(processes, processes.folder / "home")
    guard.ctl("enroll", *(write_trace(processes.folder / n, e) for n, e in traces.items()))
    return guard
