"""An external sensor's connection: the events that it feeds, and how soon they are read."""

import asyncio
import time
from collections.abc import AsyncIterator

from ..engine.patterns import is_listed
from ..errors import BadInput
from ..events import Ambient, App, Companion, Event, Hands, Move
from ..platforms.collector import POINTER_REST
from ..platforms.focus import UNKNOWN
from ..storage.traces.reader import LONGEST_LINE, parse_block
from .guard import Guard

_READ_SIZE = 1 << 16
LINES_A_TURN = 200
# A socket holds about 280 small writes, and then makes its sender wait.
LINES_A_REST = 150
# One that leaves sooner was run to report one thing, and has not died.
STAYS_FOR = 3.0


class Sensor:
    def __init__(
        self, guard: Guard, reader: asyncio.StreamReader, transport: asyncio.Transport
    ) -> None:
        self._guard, self._reader, self._transport = guard, reader, transport
        self._number = self._read = self._ignored = 0
        self._has_input = self._is_pointing = False
        # One that sends anything but input may have news of a snatch, which cannot wait.
        self._may_wait = True
        self._came_at = time.monotonic()
        self._app: str | None = None

    async def serve(self) -> dict[str, int]:
        try:
            async for block in self._arrivals():
                for event in parse_block(block, "feed", self._number + 1):
                    self._number += 1
                    if self._number % LINES_A_TURN == 0:
                        # A full buffer never yields, and would starve the collectors.
                        await asyncio.sleep(0)
                    if event is not None:
                        self._take(event)
        finally:
            self._guard.sight.count_sensor(-self._has_input)
            if time.monotonic() - self._came_at > STAYS_FOR:
                self._end_exemption()
        return {"read": self._read, "ignored": self._ignored}

    def _end_exemption(self) -> None:
        """Nothing is left to say when the application that it named loses the focus."""
        engine = self._guard.policy.engine
        situation, settings = engine.sitting.situation, engine.settings
        if is_listed(self._app, settings.exempt_apps) and situation.is_exempt(settings):
            situation.follow(App(engine.now, UNKNOWN))

    async def _arrivals(self) -> AsyncIterator[bytes]:
        """Yield whole lines."""
        unended, read_at = bytearray(), 0.0
        while arrived := await self._reader.read(_READ_SIZE):
            unended += arrived
            if lines := arrived.count(b"\n"):
                end = unended.rindex(b"\n") + 1
                block, unended = bytes(unended[:end]), unended[end:]
                yield block
                now = time.monotonic()
                fitting, read_at = (now - read_at) * LINES_A_REST / lines, now
                if len(arrived) < _READ_SIZE // 2:  # Else it is a recording.
                    await self._rest(min(fitting, POINTER_REST if self._is_pointing else 0.0))
            if len(unended) > LONGEST_LINE:
                raise BadInput(f"a line is longer than {LONGEST_LINE:,} bytes")
        yield bytes(unended)

    async def _rest(self, seconds: float) -> None:
        if seconds and self._may_wait:
            self._transport.pause_reading()
            await asyncio.sleep(seconds)
            self._transport.resume_reading()

    def _take(self, event: Event) -> None:
        guard, is_input = self._guard, isinstance(event, Hands)
        self._may_wait &= is_input
        self._is_pointing = type(event) is Move
        if type(event) is App:
            self._app = event.id
        if not guard.platform.trusts_session:
            if is_input:
                why = "system mode takes no key, tap or pointer"
                raise BadInput(f"feed, line {self._number}: {why}")
            event.t = time.time()
            if self._is_sensed(event):
                self._ignored += 1
                return
        if is_input and not self._has_input:
            self._has_input = True
            guard.sight.count_sensor(1)
        if guard.take(event):
            self._read += 1
        else:
            self._ignored += 1

    def _is_sensed(self, event: Event) -> bool:
        """Whether the service has its own word on this, which the owner's must not outweigh."""
        sensed = {kind for kind in self._guard.supervisor.emitted() if issubclass(kind, Ambient)}
        if isinstance(event, Companion):  # That something has gone can only tighten the guard.
            policy = self._guard.profile.policy
            # So can the arrival of one that is named in full. Others could crowd out the real ones.
            is_named = event.id in (*policy.companions, *policy.tethers)
            return event.near and Companion in sensed and not is_named
        return isinstance(event, Ambient) and bool(sensed - {Companion})
