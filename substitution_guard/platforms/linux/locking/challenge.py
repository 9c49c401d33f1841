"""Asking for the PIN: three tries before a deadline, none spent on the interrupted sentence."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, nullcontext

from ....engine.alarm import Outcome
from ....engine.causes import Cause, Kind
from ....profile.models import ResponseSettings
from ...focus import NO_WINDOW, Focus
from ...host.logs import log
from ...host.tasks import abandon, first_of, spawn
from ...prompt import FOR_A_GUEST, TITLE, TRIES, Prompt, why_asked, wrong_pin
from ...wiring import CheckPin
from ..connections.notify import notify
from ..desktops.curtain_terms import is_prompt
from .curtain import Curtain
from .fingerprint import CALLER, finger_or
from .pinentry import NoPrompt, Pinentry, installed_pinentries

PAUSE = 1.0
# Nobody starts on a PIN again this soon after Enter, and most checks are over by then.
RETYPED_AFTER = 0.3
WAYLAND_DEADLINE = 10.0
# An entry closes the window, and the focus may be seen to move before the entry arrives.
ENTRY_ARRIVES_WITHIN = 1.0
# Reopening moves the focus twice: away, and back to a prompt whose name may be unknown.
MOVES_OF_A_REOPENING = 2
_STILL_TYPING = "Stop typing for a second, then enter the PIN"
_CHECKING = "Checking the PIN. If this stays open, it was wrong"

Asking = asyncio.Task[str | None]


class Challenge(Prompt):
    """The prompt opens in mid-sentence. Whatever is typed before a pause is thrown away."""

    def __init__(
        self,
        cause: Cause,
        check_pin: CheckPin,
        settings: ResponseSettings,
        curtain: Curtain | None = None,
    ) -> None:
        self._why, self._check_pin, self._curtain = why_asked(cause), check_pin, curtain
        self._chosen, self._deadline = settings.pinentry, settings.pin_deadline
        self._reads_finger, self._offers_finger = settings.fingerprint, False
        self._is_question = cause.kind is Kind.QUESTION
        self._began = self._last_key_at = time.monotonic()
        self._paused = False
        # Whether the open prompt holds part of the sentence, or says nothing of a ready reader.
        self._spoilt = False
        self._is_open = False
        self._tries = TRIES

    def key_pressed(self) -> None:
        """Note when, and nothing else."""
        self._last_key_at = time.monotonic()
        self._spoilt |= not self._paused

    def offer_finger(self, is_offered: bool) -> None:
        """An open prompt's text cannot change, and after the pause it may hold half a PIN."""
        self._offers_finger = is_offered
        self._spoilt |= is_offered and self._is_open and not self._paused

    async def run(self) -> Outcome:
        outcome = None
        if self._curtain is not None:
            self._curtain.draw()
        try:
            asking = self._ask_for_pin()
            if self._reads_finger:
                asking = finger_or(asking, CALLER, self.offer_finger)
            outcome = await asking
            return outcome
        finally:
            if self._curtain is not None and outcome is Outcome.PASSED:
                self._curtain.lift()
            elif self._curtain is not None:
                self._curtain.leave_for_the_locker()

    async def _ask_for_pin(self) -> Outcome:
        try:
            # pinentry's own timeout stops counting at the first key.
            async with asyncio.timeout(self._time_left):
                for command in [self._chosen] if self._chosen else installed_pinentries():
                    try:
                        async with AsyncExitStack() as self._opened:
                            return await self._converse(command)
                    except NoPrompt as why:
                        log.info("no prompt", why=str(why))
        except TimeoutError:
            return Outcome.SILENCE
        return Outcome.NO_PROMPT

    @property
    def _time_left(self) -> float:
        return self._began + self._deadline - time.monotonic()

    def _description(self) -> str:
        if self._is_question:
            return self._why
        finger = " or use the fingerprint reader" if self._offers_finger else ""
        locks_at = time.strftime("%H:%M:%S", time.localtime(time.time() + self._time_left))
        return (
            f"{self._why}\nEnter the guard's PIN{finger}.\n"
            f"The screen locks in {self._time_left:.0f} s, at {locks_at}.\n{FOR_A_GUEST}"
        )

    def _window_changes(self) -> None:
        """The prompt's window is about to open, or it has been closed."""

    async def _converse(self, command: Sequence[str]) -> Outcome:
        self._command = command
        self._prompt = await self._ready()
        entry = await self._first_entry()
        while entry is not None:
            self._tries -= 1
            checking = asyncio.ensure_future(self._check_pin(entry))
            self._opened.push_async_callback(abandon, checking)
            await asyncio.wait([checking], timeout=RETYPED_AFTER)
            # With no prompt up during a slow check, a retyped PIN would go to a window.
            meanwhile = None if checking.done() else self._ask(_CHECKING)
            reopened_at = time.monotonic()
            if await checking:
                return Outcome.PASSED
            if not self._tries:
                return Outcome.WRONG
            entry = await self._next_entry(meanwhile, reopened_at)
        return Outcome.CANCELLED

    async def _first_entry(self) -> str | None:
        spare = None
        asking = self._ask()
        while (left := self._last_key_at + PAUSE - time.monotonic()) > 0:
            await asyncio.wait([asking], timeout=min(left, PAUSE / 4))
            if asking.done():
                entry = asking.result()
                if not self._spoilt:
                    self._paused = True
                    return entry
                asking = self._ask(_STILL_TYPING)
            elif self._spoilt and spare is None:
                spare = await self._spare()
        self._paused = True
        if self._spoilt:
            await self._replace(asking, spare or await self._spare())
            asking = self._ask()
        return await asking

    async def _next_entry(self, meanwhile: Asking | None, reopened_at: float) -> str | None:
        """Say that the PIN was wrong, without ever closing a prompt on a retyped one."""
        if meanwhile is not None:
            if self._curtain is None:  # Nothing would catch the keys between two prompts.
                spawn(notify(TITLE, wrong_pin(self._tries)), is_vital=False)
                return await meanwhile
            spare = await self._spare()
            if meanwhile.done() or self._last_key_at > reopened_at:
                return await meanwhile
            await self._replace(meanwhile, spare)
        return await self._ask(wrong_pin(self._tries))

    def _ask(self, remark: str | None = None) -> Asking:
        self._window_changes()
        self._is_open = True
        task = asyncio.create_task(self._prompt.ask(self._description(), remark))
        task.add_done_callback(lambda _: self._window_changes())
        self._opened.push_async_callback(abandon, task)
        return task

    async def _ready(self) -> Pinentry:
        prompt = await Pinentry.start(self._command)
        self._opened.push_async_callback(prompt.close)
        await prompt.prepare()
        return prompt

    async def _spare(self) -> Pinentry | None:
        """Started beforehand, a new prompt appears at once. But GNOME's cannot wait in line."""
        return None if self._prompt.flavour.startswith("gnome3") else await self._ready()

    async def _replace(self, asking: Asking, spare: Pinentry | None) -> None:
        """Nothing but a new prompt clears the field, or changes the text."""
        await abandon(asking)
        self._window_changes()
        await self._prompt.close()
        self._prompt = spare or await self._ready()


class WindowedChallenge(Challenge):
    """On Wayland the prompt cannot hold the keyboard, so time is short and leaving it fails."""

    def __init__(
        self,
        cause: Cause,
        check_pin: CheckPin,
        settings: ResponseSettings,
        focus: Focus | None = None,
    ) -> None:
        super().__init__(cause, check_pin, settings)
        self._focus = focus
        self._deadline = min(self._deadline, WAYLAND_DEADLINE)
        self._left = asyncio.Event()
        self._leaving: asyncio.TimerHandle | None = None
        self._free_moves = MOVES_OF_A_REOPENING
        self._has_shown = self._was_replaced_unshown = False

    def focus_moved(self, app: str) -> None:
        if app == NO_WINDOW:  # As under a modal prompt, and between any two windows.
            return
        if is_prompt(app):
            # On a slow desktop this may be the one that was replaced, which is about to close.
            self._stay(free_moves=int(self._was_replaced_unshown))
            self._has_shown, self._was_replaced_unshown = True, False
        elif self._free_moves:
            self._free_moves -= 1
        elif self._leaving is None:
            loop = asyncio.get_running_loop()
            self._leaving = loop.call_later(ENTRY_ARRIVES_WITHIN, self._left.set)

    async def run(self) -> Outcome:
        with self._focus.on_the_prompt() if self._focus else nullcontext():
            return await first_of(super().run(), self._until_left())

    async def _until_left(self) -> Outcome:
        await self._left.wait()
        return Outcome.LEFT

    async def _replace(self, asking: Asking, spare: Pinentry | None) -> None:
        self._was_replaced_unshown = not self._has_shown
        await super()._replace(asking, spare)

    def _window_changes(self) -> None:
        self._stay(MOVES_OF_A_REOPENING)

    def _stay(self, free_moves: int) -> None:
        self._free_moves = free_moves
        if self._leaving is not None:
            self._leaving.cancel()
            self._leaving = None
