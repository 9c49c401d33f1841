"""An Android phone, from inside Termux. It uses as much as the owner has granted."""

import asyncio
import os
import shlex
import sys
from contextlib import suppress
from typing import Any

from ...control.protocol import AttachShell, Request, TryMotion
from ...engine.causes import ANSWERS, SOMEONE_WAS_HERE, Cause
from ...errors import Unavailable
from ...profile.models import Profile
from ..base import Platform
from ..collector import Collector
from ..host.logs import log
from ..host.tasks import spawn
from ..prompt import Choices
from ..wiring import Wiring
from .access import levels
from .access.api import Api
from .access.levels import Capabilities, Level
from .access.replies import Finger
from .access.routes import Routes
from .collectors.accelerometer import Accelerometer
from .collectors.context import PhoneContext
from .collectors.motion import AndroidMotion
from .collectors.screen import AndroidScreen
from .collectors.surroundings import Surroundings
from .collectors.touchscreen import AndroidTouch
from .phone import Phone
from .responses.challenge import PhoneChallenge, ask_finger
from .responses.lock import Locking, lock_phone
from .shell.shells import LOCKING, Shells

OPTIONAL = (AndroidTouch, AndroidMotion, Surroundings)

_BUTTONS_KEEP = ("HOME", "PREFIX", "XDG_CONFIG_HOME", "XDG_STATE_HOME")

BLOCKED = (
    "The guarded shells are blocked, and {locking}. "
    "To lift the block, give the PIN in `guardctl shell`."
)
FALLEN = "The guard has fallen to level {level}. adb, for one, ends when the phone leaves Wi-Fi."
NO_SHELL = "No guarded shell is open, so no typing is being judged: guardctl shell"


class Termux(Platform):
    name = "termux"
    asks_without_pin = True
    always_has_input = False
    sounds_only_on_failure = True
    cannot_lock_title = "The phone may not be locked"
    cannot_lock_advice = (
        "At the first level it cannot confirm a lock, even one that took. "
        "With a PIN the guard could block its shells: guardctl pin set"
    )

    def __init__(self, wiring: Wiring, profile: Profile) -> None:
        super().__init__(wiring, profile)
        self._api = Api()
        self._phone = Phone(wiring.screen)
        self._shells = Shells(wiring, self.prove_owner)
        self._shells.on_key, self._phone.on_fall = self._phone.stir, self._tell_of_fall
        self._sensor = Accelerometer(self._api)
        self._last_lock: Locking | None = None
        context = PhoneContext(
            wiring, self.wants, self._phone, self._api, Routes(), self._shells, self._sensor
        )
        self._watcher = AndroidScreen(context)
        # They outlive a new profile, so that it does not bring the next poll forward.
        self._optional = [kind(context) for kind in OPTIONAL]
        # A lock by any hand ends the challenge that was holding the shells.
        wiring.screen.listeners.append(self._shells.release)

    def make_collectors(self) -> list[Collector]:
        # Not before now, when the guard is ready to hear of a lock.
        if self._shells.block.is_set:
            self._shells.set_blocked(True)
        return [self._watcher, *self._wanted()]

    def _wanted(self) -> list[Collector]:
        return [one for one in self._optional if one.is_wanted(self.profile)]

    @property
    def has_other_input(self) -> bool:
        return len(self._shells) > 0

    def other_collectors(self) -> dict[str, dict[str, Any]]:
        count = len(self._shells)
        shells = {"available": count > 0, "detail": f"{count or 'none'} open"}
        return {**self._place_sources, "guarded_shells": shells}

    @property
    def _place_sources(self) -> dict[str, dict[str, Any]]:
        return next((one.sources for one in self._wanted() if isinstance(one, Surroundings)), {})

    async def serve(
        self, request: Request[Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> object:
        if type(request) is AttachShell:
            await self._shells.serve(reader, writer)
            return None
        if type(request) is not TryMotion:
            return await super().serve(request, reader, writer)
        try:  # For `doctor`, which would else take the sensor from the guard, or lose it to it.
            return await self._sensor.trial()
        except Unavailable as why:
            return str(why)

    def prompt(self, cause: Cause, choices: Choices) -> PhoneChallenge:
        self._phone.disturb()
        check_pin, settings = self.wiring.check_pin, self.settings_for(cause)
        return PhoneChallenge(self._api, self._shells, check_pin, cause, settings)

    async def lock(self, again: bool = False) -> bool:
        """Lock the phone if that can be done, and otherwise block the guarded shells."""
        self._shells.hold(LOCKING)
        try:
            self._last_lock = await lock_phone(self._phone, self.profile.response.lock_command)
            if self._last_lock.is_confirmed:
                return True
            # Without a PIN, one broken fingerprint reader would shut the owner out.
            if not (gate := self._shells.block.gate()).is_set or gate.fault:
                return False
            self._shells.set_blocked(True)
            self.announce("The guard has blocked Termux", self._block_notice)
            return True
        finally:
            self._shells.release()

    async def retry_lock(self) -> bool:
        is_unseen = self._last_lock in (Locking.REQUESTED, Locking.WENT_DARK)
        return not is_unseen and await self.lock()

    def question_ended(self) -> None:
        self._shells.release()

    async def notify(self, summary: str, body: str, is_urgent: bool = False) -> None:
        await self._notify(summary, body, "--priority", "max" if is_urgent else "high")

    async def ask_whose(self, alarm_id: str, summary: str, body: str) -> None:
        """A button runs a command, with none of this environment."""
        options = ["--priority", "max"]
        kept = [f"{name}={os.environ[name]}" for name in _BUTTONS_KEEP if name in os.environ]
        guardctl = [sys.executable, "-P", "-m", "substitution_guard", *self.wiring.home.options]
        for number, (answer, label) in enumerate(ANSWERS.items(), 1):
            arguments = ["answer", "--prompt", answer.replace(" ", "-"), alarm_id]
            command = ["env", *kept, *guardctl, *arguments]
            options += [f"--button{number}", label, f"--button{number}-action", shlex.join(command)]
        await self._notify(summary, body, *options)

    def withdraw_question(self) -> None:
        async def remove() -> None:
            with suppress(Unavailable):
                await self._api.call("termux-notification-remove", _notice_id(SOMEONE_WAS_HERE))

        spawn(remove(), is_vital=False)

    async def _notify(self, summary: str, body: str, *options: str) -> None:
        options = ("--id", _notice_id(summary), *options)
        try:
            await self._api.call("termux-notification", *options, "-t", summary, "-c", body)
        except Unavailable as why:
            log.warning("cannot notify", summary=summary, why=str(why))

    async def prove_owner(self) -> bool:
        """By a fingerprint; or, where the guard can lock, by the phone's own credential."""
        is_owner = await ask_finger(self._api, "Confirm that you own this phone") is Finger.MATCHED
        if not is_owner and self._phone.level is Level.SHELL:
            is_owner = await self._lock_and_see_unlocked()
        if is_owner and self._shells.is_blocked:
            self._shells.set_blocked(False)
        return is_owner

    async def _lock_and_see_unlocked(self) -> bool:
        phone = self._phone
        if not (await lock_phone(phone, None)).is_confirmed:
            return False
        await phone.until(lambda: not phone.is_locked, self.proves_owner_within)
        # Losing sight of the lock is not seeing it opened.
        return not phone.is_locked and phone.console is not None

    def _tell_of_fall(self) -> None:
        told = f"{self._fall_notice} {self._capabilities().does_not_protect()}"
        self.announce("The guard protects less", told)

    @property
    def _fall_notice(self) -> str:
        return FALLEN.format(level=levels.spoken(self._phone.level))

    @property
    def _block_notice(self) -> str:
        last = self._last_lock
        return BLOCKED.format(locking=Locking.FAILED if last is None or last.is_confirmed else last)

    def _capabilities(self) -> Capabilities:
        return Capabilities(
            self._phone.level,
            has_pin=self._shells.block.has_pin,
            has_lock_command=bool(self.profile.response.lock_command),
            sees_places=any(source["available"] for source in self._place_sources.values()),
            feels_motion=any(isinstance(c, AndroidMotion) and c.available for c in self._wanted()),
            heeds_snatch=self.profile.policy.challenge_snatch,
        )

    def describe(self) -> dict[str, Any]:
        capabilities = self._capabilities()
        return {
            "name": self.name,
            "level": levels.spoken(capabilities.level),
            "can_lock": capabilities.can_lock if self._watcher.has_tried.is_set() else None,
            "last_lock": self._last_lock,
            "protects": capabilities.protects(),
            "does_not_protect": capabilities.does_not_protect(),
        }

    def notices(self) -> list[str]:
        phone = self._phone
        has_fallen = phone.level < phone.highest_level and not phone.is_seeking
        said = [self._fall_notice] if has_fallen else []
        if self._shells.is_blocked and not phone.is_locked:
            return [self._block_notice, *said]
        return [*said, NO_SHELL] if not len(self._shells) and phone.level < Level.SHELL else said


def _notice_id(summary: str) -> str:
    return f"substitution-guard {summary}"
