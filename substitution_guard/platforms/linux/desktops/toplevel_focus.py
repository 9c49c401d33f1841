"""The focus from any compositor that offers wlroots' foreign-toplevel protocol."""

import asyncio
import os
import struct
from collections.abc import AsyncIterator
from dataclasses import dataclass

from ....errors import Absent
from ...focus import UNKNOWN
from ..session import is_wayland, listening
from .socket_focus import SocketFocus, give_way

_INTERFACE = b"zwlr_foreign_toplevel_manager_v1"
# An object, and a word with the message's size above its opcode.
_HEADER = struct.Struct("=II")
# The display's id is fixed. The others are ours to give out, in order.
_DISPLAY, _REGISTRY, _GLOBALS_TOLD, _MANAGER, _WINDOWS_TOLD = range(1, 6)
_SYNC, _GET_REGISTRY, _BIND, _DESTROY = 0, 1, 0, 7
_GLOBAL, _TOPLEVEL = 0, 0
# A window's events. Its title is one more, and is never decoded.
_APP_ID, _STATE, _DONE, _CLOSED = 1, 4, 5, 6
_ACTIVATED = 2


@dataclass
class _Window:
    app: str = UNKNOWN
    is_active: bool = False


class ToplevelFocus(SocketFocus):
    name = "focus"
    compositor = "the compositor"
    remedy = "Rules for applications do nothing here. The other groups guard without it."

    async def follow(self) -> None:
        if not is_wayland():
            raise Absent("there is no display")
        async with self.connected(listening(os.environ["WAYLAND_DISPLAY"], "wayland-*")) as streams:
            reader, writer = streams
            messages = _messages(reader)
            writer.write(_request(_DISPLAY, _GET_REGISTRY, _words(_REGISTRY)))
            writer.write(_request(_DISPLAY, _SYNC, _words(_GLOBALS_TOLD)))
            offer = await _offer(messages)
            writer.write(_request(_REGISTRY, _BIND, offer + _words(1, _MANAGER)))
            writer.write(_request(_DISPLAY, _SYNC, _words(_WINDOWS_TOLD)))
            await self._follow_windows(messages, writer)

    async def _follow_windows(
        self, messages: AsyncIterator[tuple[int, int, bytes]], writer: asyncio.StreamWriter
    ) -> None:
        windows: dict[int, _Window] = {}
        async for sender, event, body in messages:
            if sender == _WINDOWS_TOLD:
                self.heard("")
            elif (sender, event) == (_MANAGER, _TOPLEVEL):
                windows[_first_word(body)] = _Window()
            elif (window := windows.get(sender)) is None:
                continue
            elif event == _APP_ID:
                window.app = _string(body).decode(errors="replace") or UNKNOWN
            elif event == _STATE:
                window.is_active = _ACTIVATED in memoryview(body)[4:].cast("I")
            elif event == _DONE and window.is_active:
                self.moved(window.app)
            elif event == _CLOSED:
                del windows[sender]
                writer.write(_request(sender, _DESTROY))


async def _messages(reader: asyncio.StreamReader) -> AsyncIterator[tuple[int, int, bytes]]:
    while True:
        sender, word = _HEADER.unpack(await reader.readexactly(_HEADER.size))
        yield sender, word & 0xFFFF, await reader.readexactly((word >> 16) - _HEADER.size)
        await give_way()


async def _offer(messages: AsyncIterator[tuple[int, int, bytes]]) -> bytes:
    """Return the protocol's number and name, as the request to bind it repeats them."""
    async for sender, event, body in messages:
        if sender == _GLOBALS_TOLD:
            break
        if (sender, event) == (_REGISTRY, _GLOBAL) and _string(body[4:]) == _INTERFACE:
            return body[:-4]
    raise Absent("this compositor does not tell which application has the focus")


def _request(receiver: int, opcode: int, body: bytes = b"") -> bytes:
    return _HEADER.pack(receiver, (_HEADER.size + len(body)) << 16 | opcode) + body


def _words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}I", *values)


def _first_word(body: bytes) -> int:
    return memoryview(body)[:4].cast("I")[0]


def _string(body: bytes) -> bytes:
    """Its length comes first, and counts a final zero."""
    return body[4 : 3 + _first_word(body)]
