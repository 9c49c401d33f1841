"""Asking for the PIN: three tries before a deadline, and room for the interrupted sentence."""

import asyncio
import math
from collections.abc import Callable, Iterable
from typing import Never

from ....engine.alarm import Outcome
from ....engine.causes import Cause, Kind
from ....profile.models import ResponseSettings
from ...host.logs import log
from ...host.tasks import first_of
from ...prompt import TITLE, TRIES, Choices, Prompt, why_asked, wrong_pin
from ...wiring import CheckPin
from ..locking.fingerprint import CALLER, finger_or
from .dialog import Dialog, Form, NoKeys, NoPrompt, Said
from .handover import Handover

# The sentence has ended once no key has been pressed for so long.
PAUSE = 1.0
REDRAWN_EVERY = 0.25
_CARRY_ON = "Just type the PIN. What came before is ignored."
_IGNORED = "Stop typing for a second, then enter the PIN"
_FINGER = "Or use the fingerprint reader"


class Challenge(Prompt):
    """The first of `dialogs` that works shows it.

    It opens in mid-sentence, so until typing pauses the field takes text that is no PIN. Of an
    entry with such text only the end is checked, and if that cannot be the PIN it is no try.
    """

    def __init__(
        self,
        cause: Cause,
        choices: Choices,
        check_pin: CheckPin,
        settings: ResponseSettings,
        dialogs: Iterable[Dialog],
        handover: Handover,
        app: str = "",
    ) -> None:
        self._why, self._is_question = why_asked(cause, app), cause.kind is Kind.QUESTION
        self._choices, self._check_pin, self._settings = choices, check_pin, settings
        self._dialogs, self._handover = dialogs, handover
        self._dialog: Dialog | None = None
        self.choice = next(iter(choices), None)
        self.on_choice: Callable[[str], None] = lambda _: None
        self._now = asyncio.get_running_loop().time
        self._began = self._last_key_at = self._now()
        self._deadline = settings.pin_deadline
        self._tries, self._remark, self._offers_finger = TRIES, "", False
        # Whether the field holds part of the sentence.
        self._has_text = False
        # Set from outside as well, when system mode's service has taken a finger.
        self.is_passed = False

    def key_pressed(self) -> None:
        """Note when, and nothing else."""
        if self._is_in_sentence:
            self._last_key_at, self._has_text = self._now(), True

    def offer_finger(self, is_offered: bool) -> None:
        self._offers_finger = is_offered

    async def run(self) -> Outcome:
        self._handover.end()
        asking = self._ask_for_pin()
        if self._settings.fingerprint:
            asking = finger_or(asking, CALLER, self.offer_finger)
        try:
            outcome = await asking
            self.is_passed = outcome is Outcome.PASSED
            return outcome
        finally:
            if (dialog := self._dialog) is not None:
                lock_follows = not (self.is_passed or self._is_question)
                await (self._handover.begin(dialog) if lock_follows else dialog.close())

    @property
    def _is_in_sentence(self) -> bool:
        return self._now() - self._last_key_at < PAUSE

    @property
    def _time_left(self) -> float:
        return self._began + self._deadline - self._now()

    async def _ask_for_pin(self) -> Outcome:
        for dialog in self._dialogs:
            self._dialog = dialog
            self._deadline = min(self._settings.pin_deadline, dialog.longest_open)
            try:
                async with asyncio.timeout(self._time_left):
                    await dialog.start()
                    return await first_of(self._count_down(dialog), self._converse(dialog))
            except TimeoutError:
                return Outcome.SILENCE
            except NoKeys as failure:
                return failure.outcome
            except NoPrompt as why:
                log.info("no prompt", why=str(why))
                await dialog.close()
                self._dialog = None
        return Outcome.NO_PROMPT

    async def _count_down(self, dialog: Dialog) -> Never:
        while True:
            dialog.show(self._form())
            await asyncio.sleep(REDRAWN_EVERY)

    async def _converse(self, dialog: Dialog) -> Outcome:
        while self._tries:
            said, text = await dialog.hear()
            match said:
                case Said.READY:
                    log.info("the prompt has the keyboard")
                    self._last_key_at, self._has_text = self._now(), False
                case Said.KEY:
                    self.key_pressed()
                # Tab, arrows and Escape are part of some people's sentences.
                case Said.CHOICE if text in self._choices and not self._is_in_sentence:
                    self.choice = text
                    self.on_choice(text)
                case Said.CANCEL if not (self._has_text and self._is_in_sentence):
                    return Outcome.CANCELLED
                case Said.ENTRY if await self._is_right(text):
                    return Outcome.PASSED
            if said in (Said.CHOICE, Said.ENTRY):
                dialog.show(self._form())
        return Outcome.WRONG

    async def _is_right(self, entry: str) -> bool:
        has_text, self._has_text = self._has_text, False
        # A line may happen to end as a PIN could. The last try is never spent on that.
        is_spared = has_text and self._tries == 1
        verdict = None if is_spared else await self._check_pin(entry, has_text)
        self._tries -= verdict is False
        self._remark = _IGNORED if verdict is None else wrong_pin(self._tries)
        return verdict is True

    def _form(self) -> Form:
        left = max(0.0, self._time_left)
        ends = "This closes" if self._is_question else "The screen locks"
        has_paused_on_text = self._has_text and not self._is_in_sentence
        return Form(
            title=TITLE,
            heading="Is it you?",
            why=self._why,
            remark=self._remark or (_CARRY_ON if has_paused_on_text else ""),
            is_wrong=self._remark not in ("", _IGNORED),
            finger=_FINGER if self._offers_finger else "",
            countdown=f"{ends} in {math.ceil(left)} s",
            share_left=left / self._deadline,
            choices=self._choices,
            choice=self.choice,
            cancel="Cancel" if self._is_question else "Lock now",
        )
