"""Asking for the PIN: three tries before a deadline, none spent on the interrupted sentence."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack

import structlog

from ....engine.alarm import Outcome
from ....engine.profile import ResponseSettings
from ...host.tasks import abandon, first_of
from ...prompt import TRIES, Prompt
from ...wiring import CheckPin
from ..desktops.catalogue import current_desktop
from .pinentry import NoPrompt, Pinentry, installed_pinentries

log = structlog.get_logger()

PAUSE = 1.0
WAYLAND_DEADLINE = 10.0
# An entry closes the window, and the focus may be seen to move before the entry arrives.
ENTRY_ARRIVES_WITHIN = 1.0
# Reopening moves the focus twice: away, and back to a prompt whose name may be unknown.
MOVES_OF_A_REOPENING = 2
_PROMPT_APPS = ("pinentry", "gcr")
_DESCRIPTION = "This does not look like the owner.\nEnter the guard's PIN, or the screen will lock."
_STILL_TYPING = "Stop typing for a second, then enter the PIN"


class Challenge(Prompt):
    """The prompt opens in mid-sentence. Whatever is typed before a pause is thrown away."""

    def __init__(self, check_pin: CheckPin, settings: ResponseSettings) -> None:
        self._check_pin = check_pin
        self._chosen, self._deadline = settings.pinentry, settings.pin_deadline
        self._last_key_at = time.monotonic()
        self._paused = False
        # Whether the open prompt holds part of the sentence.
        self._spoilt = False
        self._tries = TRIES

    def key_pressed(self) -> None:
        """Note when, and nothing else."""
        if not self._paused:
            self._last_key_at, self._spoilt = time.monotonic(), True

    async def run(self) -> Outcome:
        try:
            # pinentry's own timeout stops counting at the first key.
            async with asyncio.timeout(self._deadline):
                for command in [self._chosen] if self._chosen else installed_pinentries():
                    try:
                        return await self._converse(command)
                    except NoPrompt as why:
                        log.info("no prompt", why=str(why))
        except TimeoutError:
            return Outcome.SILENCE
        return Outcome.NO_PROMPT

    def _window_changes(self) -> None:
        """The prompt's window is about to open, or it has been closed."""

    async def _converse(self, command: Sequence[str]) -> Outcome:
        async with AsyncExitStack() as opened:
            prompt, entry = await self._first_entry(command, opened)
            while entry is not None:
                self._tries -= 1
                # Before the slow check: with no prompt up, a retyped PIN would go to a window.
                remark = f"If this stays open, that PIN was wrong. Tries left: {self._tries}"
                asking = self._ask(prompt, remark, opened)
                if await self._check_pin(entry):
                    return Outcome.PASSED
                if not self._tries:
                    return Outcome.WRONG
                entry = await asking
            return Outcome.CANCELLED

    def _ask(
        self, prompt: Pinentry, remark: str | None, opened: AsyncExitStack
    ) -> asyncio.Task[str | None]:
        self._window_changes()
        task = asyncio.create_task(prompt.ask(remark))
        opened.push_async_callback(abandon, task)
        return task

    async def _first_entry(
        self, command: Sequence[str], opened: AsyncExitStack
    ) -> tuple[Pinentry, str | None]:
        async def ready() -> Pinentry:
            prompt = await Pinentry.start(command)
            opened.push_async_callback(prompt.close)
            await prompt.prepare(_DESCRIPTION)
            return prompt

        prompt = await ready()
        spare = None
        has_room = not current_desktop().shows_one_prompt
        asking = self._ask(prompt, None, opened)
        while (left := self._last_key_at + PAUSE - time.monotonic()) > 0:
            await asyncio.wait([asking], timeout=min(left, PAUSE / 4))
            if asking.done():
                entry = asking.result()
                if not self._spoilt:
                    self._paused = True
                    return prompt, entry
                asking = self._ask(prompt, _STILL_TYPING, opened)
            elif self._spoilt and spare is None and has_room:
                # Nothing but a new prompt clears the field. Started now, it appears at once.
                spare = await ready()
        self._paused = True
        if self._spoilt:
            if spare is None and has_room:
                spare = await ready()
            await abandon(asking)
            self._window_changes()
            await prompt.close()
            prompt = spare or await ready()
            asking = self._ask(prompt, None, opened)
        return prompt, await asking


class WindowedChallenge(Challenge):
    """On Wayland the prompt cannot hold the keyboard, so time is short and leaving it fails."""

    def __init__(self, check_pin: CheckPin, settings: ResponseSettings) -> None:
        super().__init__(check_pin, settings)
        self._deadline = min(self._deadline, WAYLAND_DEADLINE)
        self._left = asyncio.Event()
        self._leaving: asyncio.TimerHandle | None = None
        self._free_moves = MOVES_OF_A_REOPENING

    def focus_moved(self, app: str) -> None:
        if any(name in app.lower() for name in _PROMPT_APPS):
            self._stay(free_moves=0)
        elif self._free_moves:
            self._free_moves -= 1
        elif self._leaving is None:
            loop = asyncio.get_running_loop()
            self._leaving = loop.call_later(ENTRY_ARRIVES_WITHIN, self._left.set)

    async def run(self) -> Outcome:
        return await first_of(super().run(), self._until_left())

    async def _until_left(self) -> Outcome:
        await self._left.wait()
        return Outcome.LEFT

    def _window_changes(self) -> None:
        self._stay(MOVES_OF_A_REOPENING)

    def _stay(self, free_moves: int) -> None:
        self._free_moves = free_moves
        if self._leaving is not None:
            self._leaving.cancel()
            self._leaving = None
