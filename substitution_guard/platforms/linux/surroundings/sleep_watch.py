"""Whether the machine is going to sleep or has just woken, when devices go by themselves."""

import ctypes
import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from time import CLOCK_REALTIME

from ...host.clock import steady_time, time_asleep
from ...screen import Screen
from ..connections.libc import checked, libc, when_readable

# Hubs and docks drop their devices, and find them again, for some seconds after a resume.
SETTLES_WITHIN = 10.0
# Less may be the gap between reading two clocks.
SHORTEST_SLEEP = 0.5

_ABSOLUTE, _CANCEL_ON_SET = 1, 2


class SleepWatch:
    """logind tells of a suspend beforehand. The clocks tell of one that went round logind."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._was_asleep, self._slept = False, time_asleep()
        self._woke_at = -math.inf

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note each resume at once: one that was noticed late would excuse a real unplugging."""
        self._was_asleep, self._slept = self._screen.is_asleep, time_asleep()
        self._screen.listeners.append(self._look)
        try:
            with _hearing_clock_jumps(self._look):
                yield
        finally:
            self._screen.listeners.remove(self._look)

    def is_settled(self) -> bool:
        self._look()
        return not self._was_asleep and steady_time() - self._woke_at > SETTLES_WITHIN

    def _look(self) -> None:
        is_asleep, slept = self._screen.is_asleep, time_asleep()
        if (self._was_asleep and not is_asleep) or slept - self._slept > SHORTEST_SLEEP:
            self._woke_at = steady_time()
        self._was_asleep, self._slept = is_asleep, slept


def _hearing_clock_jumps(on_jump: Callable[[], None]) -> AbstractContextManager[None]:
    """The kernel cancels such a timer at a resume, and when the wall clock is set."""
    fd = checked(libc.timerfd_create(CLOCK_REALTIME, os.O_NONBLOCK | os.O_CLOEXEC))

    def jumped() -> None:
        with suppress(OSError):  # ECANCELED is the news.
            os.read(fd, 8)
        on_jump()

    never = (ctypes.c_long * 4)(0, 0, 2**31 - 1, 0)
    libc.timerfd_settime(fd, _ABSOLUTE | _CANCEL_ON_SET, never, None)
    return when_readable(fd, jumped)
