"""Which profile is in force. Once a PIN is set, a changed one waits for it."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog

from ..errors import GuardError
from ..profile.models import Profile
from ..profile.names import DEFAULT, own_profile
from ..profile.resident import check_dump, read_profile
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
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
        # One child at a time, and whoever asks meanwhile gets what it has read.
        self._reading = asyncio.Lock()
        facts = store.facts()
        self._roots_copy = facts.get("roots_profile")
        self._approved: dict[str, Any] = {}
        if gate.is_set and (approved := facts.get("profile")):
            self._approved, self.source = approved["settings"], approved["source"]
            found = self._load_or_fault()
            is_file = isinstance(found, Profile) and found.model_dump() == self._approved
            self.profile = (Profile.from_valid if is_file else check_dump)(self._approved)
            self._consider(found)
        elif gate.fault:  # The file may be anybody's work.
            self.profile, self.source = read_profile()[0], DEFAULT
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

    async def checked(self, dump: object) -> Profile:
        async with self._reading:
            return await asyncio.to_thread(check_dump, dump)

    async def look_at_file(self) -> None:
        async with self._reading:
            before = self._stamp, self._extended
            self._stamp = _stamp(Path(self._wanted))
            self._extended = {path: _stamp(path) for path in self._extended}
            if before != (self._stamp, self._extended):
                self._consider(await asyncio.to_thread(self._load_or_fault))

    def _load(self) -> Profile:
        profile, extended = read_profile(self._wanted)
        self._extended = {path: _stamp(path) for path in extended}
        return profile

    def _load_or_fault(self) -> Profile | GuardError:
        try:
            return self._load()
        except GuardError as error:
            return error

    def _consider(self, wanted: Profile | GuardError) -> None:
        if isinstance(wanted, GuardError):
            self.notice = f"The earlier profile stays in force. {wanted}"
            log.error("bad profile", why=str(wanted))
            return
        self.notice = None
        if self._home.system_owner:
            # Only root can change this file, but what the PIN approved since must not be undone.
            is_roots = self._approved == self._roots_copy and wanted != self.profile
            if is_roots or not wanted.is_same_as(self._roots_copy or {}):
                self.approve(wanted, self._wanted)
        elif not self._gate.is_set or wanted.is_same_as(self._approved):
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
