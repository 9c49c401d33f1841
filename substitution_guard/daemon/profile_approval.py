"""Which profile is in force. Once a PIN is set, a changed one waits for it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog

from ..engine.profile import Profile
from ..errors import BadInput
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from ..storage.profile_files.files import (
    DEFAULT,
    is_same_profile,
    load_profile,
    own_profile,
    profile_from_dump,
    resolve_profile,
)
from ..storage.store import Store
from .saver import Saver

log = structlog.get_logger()

Stamp = tuple[int, int, int] | None

UNAPPROVED = "{} differs from the approved profile, which stays in force. To apply it: {}"


class Approval:
    def __init__(
        self, home: Home, name: str | None, store: Store, gate: PinGate, saver: Saver
    ) -> None:
        self._home, self._name, self._gate, self._saver = home, name, gate, saver
        self.notice: str | None = None
        self._stamp = _stamp(Path(self._wanted))
        # The files that it extends, as they were when it was last read.
        self._extended: dict[Path, Stamp] = {}
        facts = store.facts()
        self._roots_copy = facts.get("roots_profile")
        self._approved: dict[str, Any] = {}
        if gate.is_set and (approved := facts.get("profile")):
            self.profile, self.source = profile_from_dump(approved["settings"]), approved["source"]
            self._approved = approved["settings"]
            self._consider_file()
        elif gate.fault:  # The file may be anybody's work.
            self.profile, self.source = load_profile(), DEFAULT
        else:
            self.approve(self._load(), self._wanted)

    @property
    def _wanted(self) -> str:
        return self._name or own_profile(self._home.profile)

    def approve(self, profile: Profile, source: str) -> None:
        self.profile, self.source, self.notice = profile, source, None
        settings = self._approved = profile.model_dump()
        if self._home.system_owner and source == self._wanted:
            self._roots_copy = settings
        approved = {"settings": settings, "source": source}
        self._saver.remember(profile=approved, roots_profile=self._roots_copy)

    def look_at_file(self) -> None:
        before = self._stamp, self._extended
        self._stamp = _stamp(Path(self._wanted))
        self._extended = {path: _stamp(path) for path in self._extended}
        if before != (self._stamp, self._extended):
            self._consider_file()

    def _load(self) -> Profile:
        resolved = resolve_profile(self._wanted)
        self._extended = {file.path: _stamp(file.path) for file in resolved.files[1:]}
        return resolved.profile

    def _consider_file(self) -> None:
        try:
            wanted = self._load()
        except BadInput as error:
            self.notice = f"The earlier profile stays in force. {error}"
            log.error("bad profile", why=str(error))
            return
        self.notice = None
        if self._home.system_owner:
            # Only root can change this file, but what the PIN approved since must not be undone.
            is_roots = self._approved == self._roots_copy and wanted != self.profile
            if is_roots or not is_same_profile(self._roots_copy or {}, wanted):
                self.approve(wanted, self._wanted)
        elif not self._gate.is_set or is_same_profile(self._approved, wanted):
            self.approve(wanted, self._wanted)
        else:
            command = f"guardctl profile use {self._name or ''}".strip()
            self.notice = UNAPPROVED.format(self._wanted, command)
            log.warning("the profile has changed, and is not approved", profile=self._wanted)


def _stamp(path: Path) -> Stamp:
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns
    return None
