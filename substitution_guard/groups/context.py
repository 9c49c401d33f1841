"""What the context groups share: local time, hashed names, and a cap on their confidence."""

import math
from hashlib import blake2b

from ..fusion.mp import confidence

_LARGEST_KEY = 2**63 - 1
# How often an intruder is in the owner's own setting: at their desk, in their applications.
SAME_AS_OWNER = 0.5


def live_ratio(log_ratio: float) -> float:
    """Return it against a reference that is partly the owner's density, and partly a stranger's.

    However familiar the setting, it stays under `-log(SAME_AS_OWNER)`.
    """
    u = max(confidence(log_ratio), 1e-12)
    return math.log(u / (SAME_AS_OWNER * u + (1 - SAME_AS_OWNER) * (1 - u)))


def local_hour(t: float, tz: int) -> int:
    """Return the hours since the epoch, by the local clock.

    A `Timeline` that moves `t` moves `tz` the other way, so this is still the wall clock's hour.
    """
    return int((t + tz) // 3600)


def is_placeholder(name: str) -> bool:
    """Whether this is what a source says when it does not know."""
    return name.strip().lower() in ("", "unknown")


def hashed(name: str, secret: bytes = b"") -> int:
    """Return a key that fits an int64. With a secret, names cannot be guessed and checked."""
    if len(secret) > blake2b.MAX_KEY_SIZE:
        secret = blake2b(secret).digest()
    return int.from_bytes(blake2b(name.encode(), digest_size=8, key=secret).digest()) >> 1


def paired(first: int, second: int) -> int:
    """Return one key for an ordered pair."""
    return (first * 0x9E3779B97F4A7C15 + second) & _LARGEST_KEY
