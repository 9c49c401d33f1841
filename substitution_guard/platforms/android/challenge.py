"""Asking for the owner on a phone: a fingerprint, then a PIN dialog, and in the guarded shells."""

import asyncio
import math
import time
from contextlib import suppress

import structlog

from ...engine.alarm import Outcome
from ...engine.causes import Cause
from ...engine.profile import ResponseSettings
from ...errors import Unavailable
from ..prompt import TITLE, TRIES, Prompt, why_asked, wrong_pin
from ..wiring import CheckPin
from . import replies
from .api import Api
from .replies import Finger
from .shell.shells import Shells

log = structlog.get_logger()

# The prompt closes by itself after ten seconds, on a timer that would also close the next one.
FINGER_EVERY = 11.0
FINGER_WITHIN = 20.0

ASKS_PIN = "Stop typing for a second, then give the PIN."
ASKS_FINGER = "Give your fingerprint."


class Fingerprint:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._ready_at = -math.inf

    @property
    def is_ready(self) -> bool:
        return time.monotonic() >= self._ready_at

    async def ask(self, why: str) -> Finger:
        while not self.is_ready:
            await asyncio.sleep(self._ready_at - time.monotonic())
        self._ready_at = time.monotonic() + FINGER_EVERY
        command = ("termux-fingerprint", "-t", TITLE, "-d", why)
        try:
            answer = await self._api.call(*command, deadline=FINGER_WITHIN)
            return replies.finger(replies.decode(answer))
        except Unavailable as failure:
            log.info("no fingerprint prompt", why=str(failure))
            return Finger.NO_READER


class PhoneChallenge(Prompt):
    """Anything but a fingerprint or the PIN in time is a failure: the prompts can be dismissed.

    After a failure the shells stay held, for the lock that follows.
    """

    def __init__(
        self,
        api: Api,
        fingerprint: Fingerprint,
        shells: Shells,
        check_pin: CheckPin,
        cause: Cause,
        settings: ResponseSettings,
    ) -> None:
        self._api, self._fingerprint, self._shells = api, fingerprint, shells
        self._check_pin, self._deadline = check_pin, settings.pin_deadline
        self._why, self._takes_finger = why_asked(cause), settings.fingerprint
        self._entries: asyncio.Queue[str] = asyncio.Queue()
        self._tries = TRIES

    async def run(self) -> Outcome:
        has_pin = self._shells.block.has_pin
        if not (has_pin or self._takes_finger):
            return Outcome.NO_PIN
        notice = f"{self._why} {ASKS_PIN if has_pin else ASKS_FINGER}"
        self._shells.hold(notice, self._entries.put_nowait)
        outcome = Outcome.SILENCE
        with suppress(TimeoutError):
            async with asyncio.timeout(self._deadline) as timeout:
                outcome = await (self._ask_both(timeout) if has_pin else self._ask_finger_alone())
        if outcome is Outcome.PASSED:
            self._shells.release()
        return outcome

    async def _ask_finger_alone(self) -> Outcome:
        finger = await self._fingerprint.ask(self._why)
        if finger is Finger.NO_READER:
            return Outcome.NO_PIN
        return Outcome.PASSED if finger is Finger.MATCHED else Outcome.CANCELLED

    async def _ask_both(self, timeout: asyncio.Timeout) -> Outcome:
        on_screen = asyncio.create_task(self._ask_on_screen(timeout))
        in_shells = asyncio.create_task(self._ask_in_shells())
        try:
            await asyncio.wait([on_screen, in_shells], return_when=asyncio.FIRST_COMPLETED)
            if in_shells.done() or (on_screen.result() is Outcome.NO_PROMPT and len(self._shells)):
                return await in_shells
            return on_screen.result()
        finally:
            on_screen.cancel()
            in_shells.cancel()

    async def _ask_on_screen(self, timeout: asyncio.Timeout) -> Outcome:
        if self._takes_finger and self._fingerprint.is_ready:
            if await self._fingerprint.ask(self._why) is Finger.MATCHED:
                return Outcome.PASSED
            if not timeout.expired():  # A wet finger must not use up the time for the PIN.
                timeout.reschedule(asyncio.get_running_loop().time() + self._deadline)
        hint = "The guard's PIN"
        while True:
            # Not the numeric dialog: a PIN may have letters, and that one may not hide its digits.
            command = ("termux-dialog", "text", "-p", "-t", self._why, "-i", hint)
            try:
                answer = await self._api.call(*command, deadline=2 * self._deadline)
                entry = replies.dialog_entry(replies.decode(answer))
            except Unavailable as failure:
                log.info("no PIN dialog", why=str(failure))
                return Outcome.NO_PROMPT
            if not entry:
                return Outcome.CANCELLED
            if outcome := await self._try(entry):
                return outcome
            hint = wrong_pin(self._tries)

    async def _ask_in_shells(self) -> Outcome:
        while True:
            entry = await self._entries.get()
            if entry and (outcome := await self._try(entry)):
                return outcome
            notice = wrong_pin(self._tries) if entry else f"{self._why} {ASKS_PIN}"
            self._shells.hold(notice, self._entries.put_nowait)

    async def _try(self, entry: str) -> Outcome | None:
        if await self._check_pin(entry):
            return Outcome.PASSED
        self._tries -= 1
        return None if self._tries > 0 else Outcome.WRONG
