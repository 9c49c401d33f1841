"""Touches in any app, from `getevent`: strokes, or the times of taps while a keyboard shows."""

import asyncio
import time

from ...errors import Unavailable
from ...events import Button, Move, Tap
from ..collector import Collector
from ..host.clock import steady_time
from ..host.tasks import first_of
from . import advice, dumps, touches
from .children import Child
from .dumps import Surface
from .kit import PhoneKit
from .levels import Level
from .routes import Console
from .shell.shells import monotonic_epoch

# Android announces no keyboard, so it is asked this often while the screen is being touched.
LOOK_EVERY = 2.0
# An older contact was made while the guard was frozen, or getevent held up, on an unseen surface.
STALE_AFTER = 10.0
TERMUX = "com.termux"


class Touch(Collector):
    name = "android_touch"
    emits = (Tap, Move, Button)
    remedy = advice.THIRD_LEVEL

    def __init__(self, kit: PhoneKit) -> None:
        super().__init__(kit)
        self._phone, self._shells = kit.phone, kit.shells
        self._touched = asyncio.Event()

    async def collect(self) -> None:
        phone = self._phone
        while (console := phone.console) is None or phone.level < Level.SHELL:
            self.report(False, "touches need adb, Shizuku or root")
            await phone.until(lambda: phone.level is Level.SHELL)
        screen = touches.find_touchscreen(await console.ask(touches.DEVICES))
        if screen is None:
            raise Unavailable("getevent lists no multi-touch screen")
        fingers = touches.Fingers(screen)
        async with console.route.stream(screen.command) as getevent:
            self.report(True, f"strokes and typing gaps, by {console.route.name}")
            try:
                await first_of(self._read(getevent, fingers), self._sort(console, fingers))
            finally:
                phone.wants_look.set()

    async def _read(self, getevent: Child, fingers: touches.Fingers) -> None:
        async for line in getevent.lines():
            fingers.push(line)
            if fingers.is_busy:
                self._touched.set()
            if self._phone.screen.is_locked:
                fingers.forget()
        raise Unavailable("getevent has ended")

    async def _sort(self, console: Console, fingers: touches.Fingers) -> None:
        """Pass on a contact only if the same surface was seen both before and after it."""
        while True:
            await self._touched.wait()
            before = await self._look(console)
            while self._touched.is_set():
                self._touched.clear()
                await asyncio.sleep(LOOK_EVERY)
                lifted = fingers.take_lifted()
                after = await self._look(console)
                if after == before:
                    self._pass_on(lifted, after[0])
                if after != before or after[0] is Surface.SECRET:
                    fingers.forget()
                before = after
            fingers.forget()

    async def _look(self, console: Console) -> tuple[Surface, int]:
        phone = self._phone
        if phone.screen.is_locked:
            phone.wants_look.set()  # The log may have missed the unlock.
            return Surface.SECRET, phone.disturbances
        dump = await console.ask(f"{dumps.LOCK}; {dumps.KEYGUARD}; {dumps.KEYBOARD}")
        return dumps.surface(dump), phone.disturbances

    def _pass_on(self, lifted: list[touches.Contact], surface: Surface) -> None:
        if surface is Surface.KEYBOARD and not self._is_heard_by_a_shell():
            convert = touches.as_keystroke
        elif surface is Surface.APP and self.kit.wants(Move):
            convert = touches.as_stroke
            lifted = [one for one in lifted if time.monotonic() - one.end < STALE_AFTER]
        else:
            return
        epoch = monotonic_epoch()
        for contact in lifted:
            for event in convert(contact, epoch):
                self.emit(event)

    def _is_heard_by_a_shell(self) -> bool:
        """A guarded shell reports its own keys, and knows which of them are a password."""
        is_in_front = len(self._shells) > 0 and self._phone.app in (TERMUX, None)
        return is_in_front or steady_time() - self._shells.typed_at < 2 * LOOK_EVERY
