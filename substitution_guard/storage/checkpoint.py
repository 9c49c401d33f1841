"""What the guard was doing a moment ago, stored so that a restart is no way round it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

from .moments import Moment
from .paths import APPLICATION
from .store import Store

# A guard that starts later than this, after a reboot, follows somebody's login.
INHERITED_WITHIN = 900.0
APPROVAL_LASTS = 60.0
# The package's scripts know no PIN. They touch this, as only root can, while they stop a guard.
ROOTS_APPROVAL = Path("/run", f"{APPLICATION}.stop-approved")
_FACT = "vigil"
_TIMES = ("paused_until", "stop_approved_at")


@contextmanager
def roots_approval() -> Iterator[None]:
    ROOTS_APPROVAL.touch()
    try:
        yield
    finally:
        ROOTS_APPROVAL.unlink()


@dataclass(frozen=True)
class Checkpoint:
    """Its times are uptimes. They are stored as dates, which only the date of storing explains."""

    is_guarding: bool = False
    alarm_is_open: bool = False
    owes_lock: bool = False
    paused_until: float = -math.inf
    is_lent: bool = False
    stop_approved_at: float = -math.inf
    doubts: dict[str, float] = field(default_factory=dict)

    def as_facts(self, now: Moment) -> dict[str, object]:
        dates = {name: max(0.0, getattr(self, name) - now.uptime + now.t) for name in _TIMES}
        return {_FACT: asdict(self) | dates | {"at": now.t, "boot": now.boot, "uptime": now.uptime}}

    @classmethod
    def read(cls, store: Store, now: Moment) -> Self:
        """Return as much of it as still holds."""
        if (stored := store.facts().get(_FACT)) is None:
            # Spoiling the store must not be a way to stop the guard unnoticed.
            return cls(is_guarding=store.database.notice is not None)
        # Where boots have no id, nothing is forgiven, and an uptime cannot be believed.
        is_this_boot = stored.get("boot") == now.boot
        uptime = stored.get("uptime") if is_this_boot and now.boot else None
        # Across a reboot there is only the clock's word, and it may have been put back.
        passed = max(0.0, now.t - stored["at"]) if uptime is None else now.uptime - uptime
        kept = {part.name: stored[part.name] for part in fields(cls) if part.name in stored}
        for name in _TIMES:
            date = stored.get(name) or -math.inf
            kept[name] = now.uptime - passed + date - stored["at"]
        if not is_this_boot:  # Somebody has logged in.
            kept["owes_lock"] = False
        if uptime is None and passed > INHERITED_WITHIN:
            kept |= {"alarm_is_open": False, "doubts": {}}
        return cls(**kept)

    def stop_must_lock(self, now: Moment) -> bool:
        is_approved = now.uptime - self.stop_approved_at < APPROVAL_LASTS
        with suppress(OSError):
            is_approved |= abs(now.t - ROOTS_APPROVAL.stat().st_mtime) < APPROVAL_LASTS
        is_paused = now.uptime < self.paused_until and not self.is_lent
        return self.is_guarding and not (is_paused or is_approved)
