"""An external sensor's connection, and the events that it feeds."""

import asyncio
from collections.abc import AsyncIterator
from typing import cast

from ...engine.patterns import is_listed
from ...errors import BadInput
from ...events import Ambient, App, Companion, Event, Hands, Move
from ...platforms.collector import POINTER_REST
from ...platforms.focus import UNKNOWN
from ...platforms.pointer import Pointer
from ...storage.traces.reader import LONGEST_LINE, parse_block
from ..app import Daemon

_READ_SIZE = 1 << 16
LINES_A_TURN = 200
# One that leaves sooner was run to report one thing, and has not died.
STAYS_FOR = 3.0


class Sensor:
    def __init__(
        self, daemon: Daemon, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._daemon, self._reader = daemon, reader
        self._transport = cast(asyncio.Transport, writer.transport)
        self._number = self._read = self._ignored = 0
        self._has_input = self._is_pointing = False
        self._focus: str | None = None
        self._pointer = Pointer("")

    async def serve(self) -> dict[str, int]:
        daemon, came_at = self._daemon, self._daemon.clock.steady()
        try:
            async for block in self._arrivals():
                for event in parse_block(block, "feed", self._number + 1):
                    self._number += 1
                    if event is not None:
                        self._gather(event)
                    if self._number % LINES_A_TURN == 0:
                        self._pass_on()
                        # A full buffer never yields, and would starve the collectors.
                        await asyncio.sleep(0)
                self._pass_on()
        finally:
            self._pass_on()  # What came before a bad line.
            daemon.inputs.count_sensor(-self._has_input)
            is_exempt = is_listed(self._focus, daemon.platform.profile.policy.exempt_apps)
            has_stayed = daemon.clock.steady() - came_at > STAYS_FOR
            if has_stayed and is_exempt and daemon.policy.is_exempt:
                # Nothing is left to say when the application that it named loses the focus.
                daemon.policy.pass_over(App(daemon.clock.wall(), UNKNOWN))
        return {"read": self._read, "ignored": self._ignored}

    async def _arrivals(self) -> AsyncIterator[bytes]:
        """Yield whole lines."""
        unended = bytearray()
        while arrived := await self._reader.read(_READ_SIZE):
            unended += arrived
            if b"\n" in arrived:
                end = unended.rindex(b"\n") + 1
                block, unended = bytes(unended[:end]), unended[end:]
                yield block
                if self._is_pointing and len(arrived) < _READ_SIZE // 2:  # Else it is a recording.
                    self._transport.pause_reading()
                    await asyncio.sleep(POINTER_REST)
                    self._transport.resume_reading()
            if len(unended) > LONGEST_LINE:
                raise BadInput(f"a line is longer than {LONGEST_LINE:,} bytes")
        yield bytes(unended)

    def _gather(self, event: Event) -> None:
        """A quick mouse's reports are merged, as a collector's are."""
        if isinstance(event, Hands) and not self._has_input:
            if not self._daemon.platform.trusts_session:
                why = "system mode takes no key, tap or pointer"
                raise BadInput(f"feed, line {self._number}: {why}")
            self._has_input = True
            self._daemon.inputs.count_sensor(1)
        if type(event) is Move:
            self._pointer.change_to(event.device)
            self._pointer.move(event.t, event.dx, event.dy)
        else:
            self._pointer.add(event)

    def _pass_on(self) -> None:
        daemon = self._daemon
        for event in self._pointer.take():
            self._is_pointing = type(event) is Move
            if type(event) is App:
                self._focus = event.id
            if is_distrusted := not daemon.platform.trusts_session:
                event.t = daemon.clock.wall()
            is_outweighed = is_distrusted and self._is_sensed(event)
            if not is_outweighed and daemon.guard.take(event, is_live=is_distrusted):
                self._read += 1
            else:
                self._ignored += 1

    def _is_sensed(self, event: Event) -> bool:
        """Whether the service has its own word on this, which the owner's must not outweigh."""
        emitted = self._daemon.inputs.supervisor.emitted()
        sensed = {kind for kind in emitted if issubclass(kind, Ambient)}
        if isinstance(event, Companion):  # That something has gone can only tighten the guard.
            policy = self._daemon.platform.profile.policy
            # So can the arrival of one that is named in full. Others could crowd out the real ones.
            is_named = event.id in (*policy.companions, *policy.tethers)
            return event.near and Companion in sensed and not is_named
        return isinstance(event, Ambient) and bool(sensed - {Companion})
