"""The accelerometer, through `termux-sensor`, which serves one reader for the whole phone."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ....errors import Unavailable
from ..access import replies
from ..access.api import Api
from ..access.children import started
from . import readings
from .readings import Readings, Vector

STALLED_AFTER = 10.0
RELEASED_WITHIN = 4.0
TRIAL_LASTS = 2.0


@dataclass(frozen=True)
class Listener:
    take: Callable[[Vector], None]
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
        values: list[Vector] = []
        self._trials += 1
        try:
            await self._burst(TRIAL_LASTS, Listener(values.append))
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
                async for line in child.lines():
                    if not listener.goes_on():
                        return
                    now = loop.time()
                    if line.startswith("{") and not silence.expired():
                        silence.reschedule(now + STALLED_AFTER)
                    if vector := heard.push(line, now):
                        has_taken, taken_at = True, now
                        listener.take(vector)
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
