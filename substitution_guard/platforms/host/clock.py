"""Keeping time in a process that outlives suspends, and changes of the clock and the zone."""

import time

from ...storage.moments import Moment
from .programs import ask


class Clock:
    """The daemon reads the time only from the one that it is given. Its waits are the loop's."""

    def steady(self) -> float:
        return steady_time()

    def wall(self) -> float:
        return time.time()

    def moment(self) -> Moment:
        return Moment.now()

    def is_synchronised(self) -> bool:
        """Whether the system says so. It blocks. Android and the units forbid the system call."""
        return ask("timedatectl", "show", "--value", "--property=NTPSynchronized") == "yes"


def steady_time() -> float:
    """The clock for deadlines: it never jumps, and it counts the time asleep."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def time_asleep() -> float:
    """Return how long the machine has been suspended since it booted."""
    return steady_time() - time.monotonic()


def follow_time_zone() -> None:
    """glibc keeps the zone that a process started in until asked. Android's needs no asking."""
    if hasattr(time, "tzset"):
        time.tzset()
