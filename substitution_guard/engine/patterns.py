"""The names of devices and applications that a profile lists."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


def is_listed(name: str | None, patterns: Sequence[str]) -> bool:
    return name is not None and _matches_any(name, tuple(patterns))


@lru_cache(maxsize=256)
def _matches_any(name: str, patterns: tuple[str, ...]) -> bool:
    """Case is ignored, and only * is special: real device names have brackets in them."""
    escaped = (pattern.lower().replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return any(fnmatchcase(name.lower(), pattern) for pattern in escaped)
