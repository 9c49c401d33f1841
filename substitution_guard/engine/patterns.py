"""The names of devices and applications that a profile lists."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


def is_listed(name: str | None, patterns: Sequence[str]) -> bool:
    return name is not None and any(_matches(name, pattern) for pattern in patterns)


@lru_cache(maxsize=256)
def _matches(name: str, pattern: str) -> bool:
    """Case is ignored, and only * is special: real device names have brackets in them."""
    return fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]").replace("?", "[?]"))
