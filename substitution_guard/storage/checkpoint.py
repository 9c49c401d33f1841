"""What the guard was doing a moment ago, stored so that a restart is no way round it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

from .moments import LEAST_JUMP, Moment
from .moments import boot_id as boot_id
from .paths import APPLICATION
from .store import Store

# A guard that starts later than this, after a reboot, follows somebody's login.
INHERITED_WITHIN = 900.0
APPROVAL_LASTS = 60.0
# The package's scripts know no PIN. They touch this, as only root can, while they stop a guard.
ROOTS_APPROVAL = Path("/run", f"{APPLICATION}.stop-approved")


@dataclass(frozen=True)
class Checkpoint:
    """Times are Unix seconds."""

    at: float = field(default=0.0, compare=False)
    boot: str | None = field(default=None, compare=False)
    uptime: float | None = field(default=None, compare=False)
    is_guarding: bool = False
    alarm_is_open: bool = False
    doubts: dict[str, float] = field(default_factory=dict)
    paused_until: float = 0.0
    is_lent: bool = False
    stop_approved_at: float = 0.0
    # The share of a return's budget that is gone, and whether a companion has left.
    spent: float = 0.0
    is_alone: bool = False
    owes_lock: bool = False

    @classmethod
    def read(cls, store: Store) -> Self:
        stored = store.facts().get("vigil")
        if stored is None:  # Spoiling the store must not be a way to stop the guard unnoticed.
            return cls(is_guarding=store.database.notice is not None)
        found = cls(**{part.name: stored[part.name] for part in fields(cls) if part.name in stored})
        return found._by_the_present_clock()

    def _by_the_present_clock(self) -> Self:
        """A clock that has been set since must neither end a pause nor prolong it."""
        if self.uptime is None:
            return self
        now = Moment.now()
        jump = now.t - self.at - now.since(Moment(self.at, self.boot, self.uptime))
        if abs(jump) <= LEAST_JUMP:
            return self
        return replace(
            self,
            paused_until=self.paused_until and self.paused_until + jump,
            stop_approved_at=self.stop_approved_at and self.stop_approved_at + jump,
        )

    @property
    def is_recent(self) -> bool:
        is_this_boot = self.boot is not None and self.boot == boot_id()
        return is_this_boot or abs(time.time() - self.at) < INHERITED_WITHIN

    @property
    def stop_must_lock(self) -> bool:
        now = time.time()
        is_approved = abs(now - self.stop_approved_at) < APPROVAL_LASTS
        with suppress(OSError):
            is_approved |= abs(now - ROOTS_APPROVAL.stat().st_mtime) < APPROVAL_LASTS
        return self.is_guarding and (self.is_lent or now >= self.paused_until) and not is_approved
