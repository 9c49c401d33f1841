"""All that is stored about the owner, listed from the stored data itself."""

from dataclasses import asdict, dataclass
from typing import Any

from .history import Past
from .packing import stored_owner, unpack
from .store import Contents


@dataclass(frozen=True)
class StoredGroup:
    name: str
    progress: float
    bytes: int
    holds: str
    devices: list[str]
    # The shape of each stored array.
    arrays: dict[str, list[int]]


def inventory(contents: Contents, past: Past, has_pin: bool) -> dict[str, Any]:
    groups = [
        StoredGroup(
            name,
            group.progress,
            len(packed := contents.models.get(name, b"")),
            group.spec.holds if packed else "Nothing.",
            sorted(filter(None, group.devices())),
            {key: list(array.shape) for key, array in unpack(packed).items()} if packed else {},
        )
        for name, group in stored_owner(contents).groups.items()
    ]
    times = [entry.t for entry in past.entries]
    history = {
        "entries": len(times),
        "alarms": len(past.alarms),
        "first": min(times, default=None),
        "last": max(times, default=None),
    }
    other = [
        *["The PIN's scrypt hash, and a count of wrong tries."] * has_pin,
        *["A random key, for the hashes of places."] * bool(contents.models),
        "Once the guard has run: the approved profile, and any doubt, pause or open alarm, so "
        "that a restart is no way round them.",
    ]
    return {"groups": [asdict(group) for group in groups], "history": history, "other": other}
