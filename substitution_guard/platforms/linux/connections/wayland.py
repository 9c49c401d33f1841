"""As much of Wayland's wire format as it takes to listen to one of a compositor's protocols."""

import asyncio
import os
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ....errors import Absent
from ..session import is_wayland, listening
from .compositor import give_way, opened

# An object, and a word with the message's size above its opcode.
_HEADER = struct.Struct("=II")
# The display's id is fixed. The others are ours to give out, in order.
_DISPLAY, _REGISTRY, _GLOBALS_TOLD, BOUND = range(1, 5)
_SYNC, _GET_REGISTRY, _BIND, _GLOBAL = 0, 1, 0, 0


class WaylandConnection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._last_id = BOUND

    def send(self, receiver: int, opcode: int, body: bytes = b"") -> None:
        self._writer.write(_HEADER.pack(receiver, (_HEADER.size + len(body)) << 16 | opcode) + body)

    def create(self, receiver: int, opcode: int) -> int:
        """Make a request whose one argument is a new object, and return that."""
        self._last_id += 1
        self.send(receiver, opcode, _words(self._last_id))
        return self._last_id

    def sync(self) -> int:
        """Return an object that speaks once all earlier requests have been answered."""
        return self.create(_DISPLAY, _SYNC)

    async def receive(self) -> tuple[int, int, bytes]:
        """Return an event's sender, opcode and arguments."""
        await give_way()
        sender, word = _HEADER.unpack(await self._reader.readexactly(_HEADER.size))
        return sender, word & 0xFFFF, await self._reader.readexactly((word >> 16) - _HEADER.size)

    async def bind(self, interface: bytes) -> bool:
        self.send(_DISPLAY, _GET_REGISTRY, _words(_REGISTRY))
        self.send(_DISPLAY, _SYNC, _words(_GLOBALS_TOLD))
        while True:
            sender, event, body = await self.receive()
            if sender == _GLOBALS_TOLD:
                return False
            if (sender, event) == (_REGISTRY, _GLOBAL) and string(body[4:]) == interface:
                # The request repeats the protocol's number and name.
                self.send(_REGISTRY, _BIND, body[:-4] + _words(1, BOUND))
                return True


@asynccontextmanager
async def bound_to(interface: bytes, tells: str) -> AsyncIterator[WaylandConnection]:
    """Yield a connection on which the object `BOUND` is the interface's first version."""
    if not is_wayland():
        raise Absent("there is no display")
    path = listening(os.environ["WAYLAND_DISPLAY"], "wayland-*")
    async with opened(path, "the compositor") as streams:
        if not await (connection := WaylandConnection(*streams)).bind(interface):
            raise Absent(f"this compositor does not tell {tells}")
        yield connection


def first_word(body: bytes) -> int:
    return memoryview(body)[:4].cast("I")[0]


def string(body: bytes) -> bytes:
    """Its length comes first, and counts a final zero."""
    return body[4 : 3 + first_word(body)]


def _words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}I", *values)
