"""What the guard was doing a moment ago, stored so that a restart is no way round it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

from .paths import APPLICATION
from .store import Store

# A guard that starts later than this, after a reboot, follows somebody's login.
INHERITED_WITHIN = 900.0
APPROVAL_LASTS = 60.0
# The package's scripts know no PIN. They touch this, as only root can, while they stop a guard.
ROOTS_APPROVAL = Path("/run", f"{APPLICATION}.stop-approved")


def boot_id() -> str | None:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None


@dataclass(frozen=True)
class Checkpoint:
    """Times are Unix seconds."""

    at: float = field(default=0.0, compare=False)
    boot: str | None = field(default=None, compare=False)
    is_guarding: bool = False
    alarm_is_open: bool = False
    doubts: dict[str, float] = field(default_factory=dict)
    paused_until: float = 0.0
    is_lent: bool = False
    stop_approved_at: float = 0.0
    # The share of a return's budget that is gone, and whether a companion has left.
    spent: float = 0.0
    is_alone: bool = False

    @classmethod
    def read(cls, store: Store) -> Self:
        stored = store.facts().get("vigil")
        if stored is None:  # Spoiling the store must not be a way to stop the guard unnoticed.
            return cls(is_guarding=store.database.notice is not None)
        return cls(**{part.name: stored[part.name] for part in fields(cls) if part.name in stored})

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
