"""Touches in any app, from `getevent`: strokes, or the times of taps while a keyboard shows."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from ....errors import Unavailable
from ....events import Button, Event, Move, Tap, Touch
from ...collector import Collector
from ...host.clock import steady_time
from ...host.tasks import first_of
from .. import advice
from ..access import dumps
from ..access.dumps import Surface
from ..access.levels import Level
from ..access.routes import Console, Route
from ..shell.shells import monotonic_epoch
from . import touches
from .context import PhoneContext

# Android announces no keyboard, so it is asked this often while the screen is being touched.
LOOK_EVERY = 2.0
# An older contact was made while the guard was frozen, or getevent held up, on an unseen surface.
STALE_AFTER = 10.0
TERMUX = "com.termux"


class ScreenState(NamedTuple):
    surface: Surface
    disturbances: int
    quarter_turns: int = 0


class AndroidTouch(Collector):
    name = "android_touch"
    emits = (Tap, Touch, Move, Button)
    remedy = advice.THIRD_LEVEL

    def __init__(self, context: PhoneContext) -> None:
        super().__init__(context)
        self._phone, self._shells = context.phone, context.shells
        self._touched = asyncio.Event()
        self._fingers: list[touches.Fingers] = []

    async def collect(self) -> None:
        phone = self._phone
        while (console := phone.console) is None or phone.level < Level.SHELL:
            self.report(False, "touches need adb, Shizuku or root")
            await phone.until(lambda: phone.level is Level.SHELL)
        screens = touches.find_touchscreens(await console.ask(touches.DEVICES))
        if not screens:
            raise Unavailable("getevent lists no multi-touch screen")
        self.report(True, f"strokes and typing gaps, by {console.route.name}")
        try:
            await first_of(self._read_all(console.route, screens), self._sort(console))
        finally:
            phone.wants_look.set()

    async def _read_all(self, route: Route, screens: list[touches.Touchscreen]) -> None:
        self._fingers = [touches.Fingers(screen) for screen in screens]
        async with asyncio.TaskGroup() as readers:
            for screen, fingers in zip(screens, self._fingers, strict=True):
                readers.create_task(self._read(route, screen, fingers))
        raise Unavailable("getevent has ended")

    async def _read(
        self, route: Route, screen: touches.Touchscreen, fingers: touches.Fingers
    ) -> None:
        with suppress(Unavailable):
            async with route.stream(screen.command) as getevent:
                async for line in getevent.lines():
                    fingers.push(line)
                    if fingers.is_busy:
                        self._touched.set()
                    if self._phone.screen.is_locked:
                        fingers.forget()

    def forget(self) -> None:
        for fingers in self._fingers:
            fingers.forget()

    async def _sort(self, console: Console) -> None:
        """Pass on a contact only if the same surface was seen both before and after it."""
        while True:
            await self._touched.wait()
            before = await self._look(console)
            while self._touched.is_set():
                self._touched.clear()
                await asyncio.sleep(LOOK_EVERY)
                lifted = [one for fingers in self._fingers for one in fingers.take_lifted()]
                after = await self._look(console)
                if after == before:
                    self._pass_on(touches.each_once(lifted), after)
                if after != before or after.surface is Surface.SECRET:
                    self.forget()
                before = after
            self.forget()

    async def _look(self, console: Console) -> ScreenState:
        phone = self._phone
        if phone.screen.is_locked:
            phone.wants_look.set()  # The log may have missed the unlock.
            return ScreenState(Surface.SECRET, phone.disturbances)
        dump = await console.ask(dumps.SURFACE)
        return ScreenState(dumps.surface(dump), phone.disturbances, dumps.quarter_turns(dump))

    def _pass_on(self, lifted: list[touches.Contact], state: ScreenState) -> None:
        if state.surface is Surface.KEYBOARD and not self._is_heard_by_a_shell():
            convert = touches.as_keystroke
        elif state.surface is Surface.APP:
            convert = self._as_stroke
            lifted = [one for one in lifted if time.monotonic() - one.end < STALE_AFTER]
        else:
            return
        epoch = monotonic_epoch()
        for contact in lifted:
            for event in convert(contact, epoch):
                self.emit(touches.upright(event, state.quarter_turns))

    def _as_stroke(self, contact: touches.Contact, epoch: float) -> list[Event]:
        """A `pointer` model that was learnt from touches guards until `touch` can take over."""
        events = touches.as_touch(contact, epoch) if self.context.wants(Touch) else []
        is_mature = self.context.wiring.is_mature
        if is_mature("pointer") and not is_mature("touch"):
            events += touches.as_pointing(contact, epoch)
        return sorted(events, key=lambda event: event.t)

    def _is_heard_by_a_shell(self) -> bool:
        """A guarded shell reports its own keys, and knows which of them are a password."""
        is_in_front = len(self._shells) > 0 and self._phone.app in (TERMUX, None)
        return is_in_front or steady_time() - self._shells.typed_at < 2 * LOOK_EVERY
