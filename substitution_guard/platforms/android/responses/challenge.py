"""Asking for the owner on a phone: a fingerprint, then a PIN dialog, and in the guarded shells."""

import asyncio
from contextlib import suppress

from ....engine.alarm import Outcome
from ....engine.causes import Cause, Kind
from ....errors import Unavailable
from ....profile.models import ResponseSettings
from ...host.logs import log
from ...host.tasks import abandon
from ...prompt import TITLE, TRIES, Prompt, why_asked, wrong_pin
from ...wiring import CheckPin
from ..access import replies
from ..access.api import Api
from ..access.children import TimedOut
from ..access.replies import Finger
from ..shell.shells import Shells

# The prompt closes by itself ten seconds after it opens, unless the call hangs.
FINGER_WITHIN = 13.0
REOPEN_AFTER = 0.5

ASKS_PIN = "Stop typing for a second, then give the PIN."
ASKS_FINGER = "Give your fingerprint."


async def ask_finger(api: Api, why: str) -> Finger:
    command = ("termux-fingerprint", "-t", TITLE, "-d", why)
    try:
        return replies.finger(replies.decode(await api.call(*command, deadline=FINGER_WITHIN)))
    except Unavailable as failure:
        log.info("no fingerprint prompt", why=str(failure))
        return Finger.NOT_MATCHED if isinstance(failure, TimedOut) else Finger.NO_READER


async def ask_entry(api: Api, title: str, hint: str, deadline: float) -> str | None:
    """Return what was typed, or None if the dialog was dismissed."""
    # Not the numeric dialog: a PIN may have letters, and that one may not hide its digits.
    command = ("termux-dialog", "text", "-p", "-t", title, "-i", hint)
    return replies.dialog_entry(replies.decode(await api.call(*command, deadline=deadline)))


class PhoneChallenge(Prompt):
    """Anything but a fingerprint or the PIN in time is a failure.

    The prompt opens under a moving thumb, and any touch beside it dismisses it, so it reopens
    until the deadline. After a failure the shells stay held, for the lock that follows.
    """

    def __init__(
        self,
        api: Api,
        shells: Shells,
        check_pin: CheckPin,
        cause: Cause,
        settings: ResponseSettings,
    ) -> None:
        self._api, self._shells = api, shells
        self._check_pin, self._deadline = check_pin, settings.pin_deadline
        self._why, self._takes_finger = why_asked(cause), settings.fingerprint
        self._entries: asyncio.Queue[str] = asyncio.Queue()
        self._is_question, self._tries = cause.kind is Kind.QUESTION, TRIES
        self._was_dismissed = False

    async def run(self) -> Outcome:
        has_pin = self._shells.block.has_pin
        if not (has_pin or self._takes_finger):
            return Outcome.NO_PIN
        notice = f"{self._why} {ASKS_PIN if has_pin else ASKS_FINGER}"
        self._shells.hold(notice, self._entries.put_nowait)
        outcome = None
        with self._api.reserved(), suppress(TimeoutError):
            async with asyncio.timeout(self._deadline) as timeout:
                outcome = await (self._ask_both(timeout) if has_pin else self._ask_finger_alone())
        if outcome is Outcome.PASSED:
            self._shells.release()
        return outcome or (Outcome.CANCELLED if self._was_dismissed else Outcome.SILENCE)

    async def _ask_finger_alone(self) -> Outcome:
        while (finger := await ask_finger(self._api, self._why)) is Finger.NOT_MATCHED:
            await self._dismissed()
        return Outcome.PASSED if finger is Finger.MATCHED else Outcome.NO_PIN

    async def _dismissed(self) -> None:
        self._was_dismissed = True
        await asyncio.sleep(REOPEN_AFTER)

    async def _ask_both(self, timeout: asyncio.Timeout) -> Outcome:
        on_screen = asyncio.create_task(self._ask_on_screen(timeout))
        in_shells = asyncio.create_task(self._ask_in_shells())
        try:
            await asyncio.wait([on_screen, in_shells], return_when=asyncio.FIRST_COMPLETED)
            if in_shells.done() or (on_screen.result() is Outcome.NO_PROMPT and len(self._shells)):
                return await in_shells
            return on_screen.result()
        finally:
            await abandon(on_screen, in_shells)

    async def _ask_on_screen(self, timeout: asyncio.Timeout) -> Outcome:
        if self._takes_finger:
            timeout.reschedule(None)  # Neither a wet finger nor a hung call uses the PIN's time.
            if await ask_finger(self._api, self._why) is Finger.MATCHED:
                return Outcome.PASSED
            timeout.reschedule(asyncio.get_running_loop().time() + self._deadline)
        hint = "The guard's PIN"
        while True:
            try:
                entry = await ask_entry(self._api, self._why, hint, 2 * self._deadline)
            except Unavailable as failure:
                log.info("no PIN dialog", why=str(failure))
                return Outcome.NO_PROMPT
            if not entry and self._is_question:  # No lock follows, so a stray tap costs little.
                return Outcome.CANCELLED
            if not entry:
                await self._dismissed()
            elif outcome := await self._try(entry):
                return outcome
            else:
                hint = wrong_pin(self._tries)

    async def _ask_in_shells(self) -> Outcome:
        while True:
            entry = await self._entries.get()
            if entry and (outcome := await self._try(entry)):
                return outcome
            notice = wrong_pin(self._tries) if entry else f"{self._why} {ASKS_PIN}"
            self._shells.hold(notice, self._entries.put_nowait)

    async def _try(self, entry: str) -> Outcome | None:
        if await self._check_pin(entry, False):
            return Outcome.PASSED
        self._tries -= 1
        return None if self._tries > 0 else Outcome.WRONG
