"""Lock screens that open without the password, for a while or always."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....storage.paths import user_config_path

# Where a locker's own option for it may stand, and where the locker is usually started.
_OWN_SETTINGS = {"hyprlock": "hypr/hyprlock.conf", "swaylock": "swaylock/config"}
_STARTERS = (
    *("hypr/hypridle.conf", "hypr/hyprland.conf", "hypr/hyprland.lua"),
    *("sway/config", "swayidle/config", "niri/config.kdl"),
)
_SECONDS = r"(\d{1,9}(?:\.\d+)?)"
_SETTING = re.compile(rf"^\s*(?:general:)?grace\s*=\s*{_SECONDS}", re.MULTILINE)
_OPTION = re.compile(rf"(?:hypr|sway)lock\b[^\n;|&]*?\s(?:--grace|-g)[=\s]+{_SECONDS}")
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
    files = (file for name, file in _OWN_SETTINGS.items() if name in "".join(command[:1]))
    return max((seconds for seconds, _ in _graces(_SETTING, files)), default=0.0)


def lockers_leniencies(lock_command: Sequence[str] | None) -> Iterator[Leniency]:
    places = [*_graces(_SETTING, _OWN_SETTINGS.values()), *_graces(_OPTION, _STARTERS)]
    if found := _OPTION.search(" ".join(lock_command or ())):
        places.append((float(found[1]), "the profile's lock_command"))
    for seconds, place in places:
        if seconds:
            yield Leniency(seconds, f"the locker's grace in {place}", "Remove it, or make it 0.")


def read_settings(path: Path) -> str:
    with suppress(OSError):
        return _COMMENT.sub("", path.read_text("utf-8-sig", "replace"))
    return ""


def _graces(pattern: re.Pattern[str], files: Iterable[str]) -> Iterator[tuple[float, str]]:
    for path in (user_config_path() / file for file in files):
        if found := pattern.findall(read_settings(path)):
            yield max(map(float, found)), str(path)
