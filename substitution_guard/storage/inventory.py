"""All that is stored about the owner, listed from the stored data itself."""

from typing import Any

from .history import Past
from .packing import stored_owner, unpack
from .store import Contents


def inventory(contents: Contents, past: Past, has_pin: bool) -> dict[str, Any]:
    owner = stored_owner(contents)
    groups = [
        {
            "name": name,
            "progress": group.progress,
            "bytes": len(packed := contents.models.get(name, b"")),
            "holds": group.spec.holds if packed else "Nothing.",
            "devices": sorted(filter(None, group.devices())),
            # The shape of each stored array.
            "arrays": {key: list(a.shape) for key, a in unpack(packed).items()} if packed else {},
        }
        for name, group in owner.groups.items()
    ]
    times = [entry.t for entry in past.entries]
    history = {
        "entries": len(times),
        "alarms": len(past.alarms),
        "journal": len(past.journal),
        "first": min(times, default=None),
        "last": max(times, default=None),
    }
    other = [
        *(
            f"{'A way of typing that you gave the PIN for,' if person.days else 'The person'} "
            f"{name}: the same statistics of typing, pointing and swiping as yours."
            for name, person in owner.people.items()
        ),
        *["The PIN's scrypt hash, and a count of wrong tries."] * has_pin,
        *["The PIN's length, and whether it is all digits."] * has_pin,
        *["Each visit's time, counts and applications."] * bool(past.visits),
        *["A random key, for the hashes of places."] * bool(contents.models),
        *["About six snapshots of the models, from earlier days."] * bool(contents.models),
        "Once the guard has run: the approved profile, and any doubt, pause or open alarm, so "
        "that a restart is no way round them.",
    ]
    return {"groups": groups, "history": history, "other": other}
