"""The names of devices and applications that a profile lists."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


class Patterns:
    """Case is ignored, and only * is special: real device names have brackets in them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [p.lower().replace("[", "[[]").replace("?", "[?]") for p in patterns]

    def __contains__(self, name: str) -> bool:
        return bool(self._patterns) and any(fnmatchcase(name.lower(), p) for p in self._patterns)
