"""The accelerometer, through `termux-sensor`, which serves one reader for the whole phone."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ....errors import Unavailable
from ....events import Motion
from ..access import replies
from ..access.api import Api
from ..access.children import started
from . import readings
from .readings import Readings

STALLED_AFTER = 10.0
RELEASED_WITHIN = 4.0
TRIAL_LASTS = 2.0
# Readings are stamped as they come, and judged together: one at a time costs three times as much.
GATHERS_FOR = 0.4


@dataclass(frozen=True)
class Listener:
    take: Callable[[list[Motion]], None]
    # Told why, for as long as nothing new comes. The stream stays open, to hear it recover.
    on_stall: Callable[[str], None] = lambda _: None
    goes_on: Callable[[], bool] = lambda: True


class Accelerometer:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._name: str | None = None
        self._turn = asyncio.Lock()
        self._trials = 0
        # The app goes on reading for a command that was killed, and then answers no other.
        self._may_be_held = True

    async def find(self) -> str:
        if self._name is None:
            listing = await self._api.call("termux-sensor", "-l")
            self._name = readings.accelerometer(replies.decode(listing))
        return self._name

    async def read(self, seconds: float, listener: Listener) -> None:
        """Pass on each new value, for about so long, unless a trial wants the sensor."""
        yielding = replace(listener, goes_on=lambda: listener.goes_on() and not self._trials)
        await self._burst(seconds, yielding)

    async def trial(self) -> float:
        """Return how many new values come in a second."""
        values: list[Motion] = []
        self._trials += 1
        try:
            await self._burst(TRIAL_LASTS, Listener(values.extend))
        finally:
            self._trials -= 1
        return len(values) / TRIAL_LASTS

    async def _burst(self, seconds: float, listener: Listener) -> None:
        async with self._turn:
            await self.find()
            await self._release()
            self._may_be_held = True
            try:
                await self._stream(round(seconds / readings.PRINT_EVERY), listener)
            finally:
                await self._release()

    async def _stream(self, count: int, listener: Listener) -> None:
        """With a count the app stops by itself, even if the guard has been killed."""
        delay = round(1000 * readings.PRINT_EVERY)
        command = ("termux-sensor", "-s", await self.find(), "-d", str(delay), "-n", str(count))
        heard, has_taken, loop = Readings(), False, asyncio.get_running_loop()
        taken_at = loop.time()
        try:
            async with started(command) as child, asyncio.timeout(STALLED_AFTER) as silence:
                while lines := await child.hear(GATHERS_FOR):
                    if not listener.goes_on():
                        return
                    now, printed = loop.time(), heard.printed
                    motions = _motions(heard, lines, time.time() - now)
                    if heard.printed > printed and not silence.expired():
                        silence.reschedule(now + STALLED_AFTER)
                    if motions:
                        has_taken, taken_at = True, now
                        listener.take(motions)
                    elif now - taken_at > STALLED_AFTER:
                        listener.on_stall(heard.fault)
        except TimeoutError:
            raise Unavailable(heard.fault) from None
        if not has_taken:
            raise Unavailable(heard.fault)
        if heard.printed < count:
            raise Unavailable("the readings were cut short, perhaps by another termux-sensor")
        self._may_be_held = False

    async def _release(self) -> None:
        if self._may_be_held:
            with suppress(Unavailable):
                await self._api.call("termux-sensor", "-c", deadline=RELEASED_WITHIN)
                self._may_be_held = False


def _motions(heard: Readings, lines: list[tuple[float, str]], to_wall: float) -> list[Motion]:
    return [Motion(at + to_wall, *vector) for at, line in lines if (vector := heard.push(line, at))]
