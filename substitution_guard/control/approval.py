"""Which profile is in force. Once a PIN is set, a changed one waits for it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import safe_to_tell
from ..profile.files import DEFAULT, load_profile, own_profile, profile_from_dump, resolve_profile
from ..profile.models import Profile
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from ..storage.store import Store

Stamp = tuple[int, int, int] | None
UNAPPROVED = "{} differs from the approved profile, which stays in force. To apply it: {}"
# It rises when a default changes, so that an upgrade is not taken for an edit.
DEFAULTS = 2


class Approval:
    """It stores nothing itself. `facts` is what must be stored for it to outlive a restart."""

    def __init__(self, home: Home, name: str | None, store: Store, gate: PinGate) -> None:
        self._home, self._name, self._gate = home, name, gate
        self.notice: str | None = None
        self.facts: dict[str, Any] = {}
        # The files that it was last read from.
        self._files: list[Path] = []
        self._stamps = self._stamp_files()
        stored = store.facts()
        self._roots_copy = stored.get("roots_profile")
        if gate.is_set and (approved := stored.get("profile")):
            self.profile, self.source = profile_from_dump(approved["settings"]), approved["source"]
            self.facts = {"profile": approved}
            self.read_file()
        elif gate.fault:  # The file may be anybody's work.
            self.profile, self.source = load_profile(), DEFAULT
        else:
            self.approve(self._load(), self._wanted)

    @property
    def has_file_changed(self) -> bool:
        return self._stamps != self._stamp_files()

    def approve(self, profile: Profile, source: str) -> None:
        self.profile, self.source, self.notice = profile, source, None
        settings = profile.model_dump()
        if self._home.system_owner and source == self._wanted:
            self._roots_copy = settings
        approved = {"settings": settings, "source": source, "defaults": DEFAULTS}
        self.facts = {"profile": approved, "roots_profile": self._roots_copy}

    def read_file(self) -> None:
        try:
            wanted = self._load()
        except Exception as fault:  # No edit, which takes no PIN, may keep the guard from running.
            self.notice = f"The earlier profile stays in force. {safe_to_tell(fault)}"
            return
        stored = self.facts.get("profile", {})
        self.notice, approved = None, stored.get("settings", {})
        if self._home.system_owner:
            # Only root can change this file, but what the PIN approved since must not be undone.
            is_roots = approved == self._roots_copy and wanted != self.profile
            if is_roots or not wanted.is_same_as(self._roots_copy or {}):
                self.approve(wanted, self._wanted)
        elif not self._gate.is_set or any(map(wanted.is_same_as, (approved, _migrated(stored)))):
            self.approve(wanted, self._wanted)
        else:
            command = f"guardctl profile use {self._name or ''}".strip()
            self.notice = UNAPPROVED.format(self._wanted, command)

    @property
    def _wanted(self) -> str:
        return self._name or own_profile(self._home.profile)

    def _load(self) -> Profile:
        self._stamps = self._stamp_files()  # First, so that a change meanwhile is noticed.
        resolved = resolve_profile(self._wanted)
        self._files = [file.path for file in resolved.files[1:]]
        self._stamps[1:] = map(_stamp, self._files)
        return resolved.profile

    def _stamp_files(self) -> list[Stamp]:
        return [_stamp(path) for path in (Path(self._wanted), *self._files)]


def _migrated(approved: dict[str, Any]) -> Any:
    """Return the settings that the same files would give today, if they leave the defaults be."""
    settings = approved["settings"]
    if "defaults" in approved:
        return settings
    policy = settings["policy"] | {"prove_on_return": True}
    if (policy["challenge_below"], policy["lock_below"], policy.get("absence")) == (0.05, 0, 180):
        policy["absence"] = 600  # It was `relaxed`.
    return settings | {"policy": policy}


def _stamp(path: Path) -> Stamp:
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns
    return None
