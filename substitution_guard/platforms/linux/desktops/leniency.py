"""Settings that let a lock screen open without the password, for a while or always.

They serve `doctor`, and a guard that cannot see whether a password is typed.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....storage.paths import user_config_path

SWAYLOCKS_SYSTEM_FILE = Path("/etc/swaylock/config")
# Where a locker is usually started.
_STARTERS = (
    *("hypr/hypridle.conf", "hypr/hyprland.conf", "hypr/hyprland.lua"),
    *("sway/config", "swayidle/config", "niri/config.kdl"),
)
_SECONDS = r"(\d{1,9}(?:\.\d+)?)"
_SETTING = re.compile(rf"^\s*grace\s*=\s*{_SECONDS}", re.MULTILINE)
_OPTION = re.compile(rf"(?:hypr|sway)lock\b[^\n;|&]*?\s(?:--grace|-g)[=\s]+{_SECONDS}")
_NAMED_FILE = re.compile(r"\s(?:--config[=\s]|-C\s*)(.+?)(?=\s-|$)")
_COMMENT = re.compile(r"^\s*(#|-- |//).*", re.MULTILINE)


class Leniency(NamedTuple):
    seconds: float
    # For `doctor`.
    setting: str
    fix: str
    # Whether it spares only the lock that comes of idleness, and never one that was asked for.
    is_for_idleness: bool = False


def grace_of(command: Sequence[str]) -> float:
    """Return for how many seconds any input would dismiss this locker."""
    if found := _OPTION.search(" ".join(command)):
        return float(found[1])
    files = _swaylocks_file(command) if "swaylock" in "".join(command[:1]) else []
    return max((seconds for seconds, _ in _graces(_SETTING, files)), default=0.0)


def lockers_leniencies(lock_command: Sequence[str] | None) -> Iterator[Leniency]:
    starters = (user_config_path() / file for file in _STARTERS)
    places = [*_graces(_SETTING, _swaylocks_file(lock_command or ())), *_graces(_OPTION, starters)]
    if found := _OPTION.search(" ".join(lock_command or ())):
        places.append((float(found[1]), "the profile's lock_command"))
    for seconds, place in places:
        if seconds:
            yield Leniency(seconds, f"the locker's grace in {place}", "Remove it, or make it 0.")


def read_settings(path: Path) -> str:
    with suppress(OSError):
        return _COMMENT.sub("", path.read_text("utf-8-sig", "replace"))
    return ""


def _swaylocks_file(command: Sequence[str]) -> list[Path]:
    """It reads the one that it is given, or else only the first that there is."""
    if named := _NAMED_FILE.search(" ".join(command).strip()):
        return [Path.home() / named[1].removeprefix("~/")]
    own = (Path.home() / ".swaylock/config", user_config_path() / "swaylock/config")
    return [path for path in (*own, SWAYLOCKS_SYSTEM_FILE) if os.access(path, os.R_OK)][:1]


def _graces(pattern: re.Pattern[str], files: Iterable[Path]) -> Iterator[tuple[float, str]]:
    for path in files:
        if found := pattern.findall(read_settings(path)):
            yield max(map(float, found)), str(path)
