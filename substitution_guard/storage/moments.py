"""Telling how much time has passed since something was stored, when the clock may be wrong."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

# A longer gap may as well be a wrong clock as a holiday.
LONGEST_BELIEVED = 7 * 86_400.0
# After this much ordinary use, a leap was a holiday.
LEAP_LASTS = 86_400.0
# The clock's ordinary corrections are smaller than this.
LEAST_JUMP = 60.0


def boot_id() -> str | None:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None


class Moment(NamedTuple):
    t: float
    boot: str | None = None
    uptime: float = 0.0

    @classmethod
    def now(cls) -> Self:
        return cls(time.time(), boot_id(), time.clock_gettime(time.CLOCK_BOOTTIME))

    def since(self, earlier: "Moment") -> float:
        """Within one boot this is exact. Across a reboot there is only the clock's word."""
        is_same_boot = self.boot is not None and self.boot == earlier.boot
        return self.uptime - earlier.uptime if is_same_boot else self.t - earlier.t


class SteadyClock(NamedTuple):
    """A time that only goes on by what can be believed: the clock's, plus `skew`."""

    at: Moment
    skew: int = 0
    # For so much longer, the clock counts as having leapt ahead and not come back.
    leap_lasts: float = 0.0

    def advanced(self, now: Moment) -> "SteadyClock":
        passed = max(0.0, now.since(self.at))
        leap_lasts = max(0.0, self.leap_lasts - passed)
        if passed > LONGEST_BELIEVED:
            # A second one counts in part, or a machine that is seldom on would never age.
            passed, leap_lasts = LONGEST_BELIEVED if self.leap_lasts else 0.0, LEAP_LASTS
        jump = now.t - self.at.t - passed
        skew = self.skew - (round(jump) if abs(jump) > LEAST_JUMP else 0)
        return SteadyClock(now, skew, leap_lasts if jump >= -LEAST_JUMP else 0.0)
