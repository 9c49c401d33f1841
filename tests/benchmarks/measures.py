"""A figure and its floor, and the kernel's accounts of a process."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

HEADING = "| Figure | Measured | Floor | Ratio | Goal |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Figure:
    """Its goal is the most that its ratio to the floor may be, or with no floor, its value."""

    what: str
    value: float
    unit: str
    floor: float | None = None
    floor_is: str = ""
    goal: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.goal is not None and self.value / (self.floor or 1) > self.goal

    def __str__(self) -> str:
        measured, floor, ratio = self._amount(self.value), "", ""
        if self.floor is not None:
            floor = f"{self._amount(self.floor)}, {self.floor_is}"
            ratio = f"{self.value / self.floor:.2f}"
        goal = "" if self.goal is None else f"{self.goal:g}{', **missed**' * self.is_missed}"
        return f"| {self.what} | {measured} | {floor} | {ratio} | {goal} |"

    def _amount(self, value: float) -> str:
        return f"{value:.3g} {self.unit}".replace(" %", "%").strip()


def resident_megabytes(pid: int | str) -> float:
    return _sum_of("VmRSS", Path(f"/proc/{pid}/status")) * 1024 / 1e6


def wake_ups(pid: int) -> int:
    threads = Path(f"/proc/{pid}/task").glob("*/status")
    return sum(_sum_of("voluntary_ctxt_switches", thread) for thread in threads)


def cpu_seconds(pid: int) -> float:
    """Threads that have ended count too."""
    return time.clock_gettime(~pid << 3 | 2)  # The clock that clock_getcpuclockid(3) names.


def shares_of_a_core(pids: Iterable[int], work: Callable[[], object]) -> dict[int, float]:
    """Return the percentage that each process takes while the work is done."""
    began, used = time.monotonic(), {pid: cpu_seconds(pid) for pid in pids}
    work()
    lasted = time.monotonic() - began
    return {pid: 100 * (cpu_seconds(pid) - before) / lasted for pid, before in used.items()}


def _sum_of(field: str, file: Path) -> int:
    return sum(map(int, re.findall(rf"^{field}:\s*(\d+)", file.read_text(), re.MULTILINE)))
