"""Which application has the focus, from the sockets of sway and of Hyprland.

Both send window titles unasked. They are dropped as each message is parsed.
"""

import asyncio
import json
import struct
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from ....errors import Unavailable
from ...collector import Collector
from ...focus import UNKNOWN, Focus
from ...wiring import Emit
from .. import session

_SWAY_HEADER = struct.Struct("=6sII")
_SUBSCRIBE, _GET_TREE, _WINDOW_EVENT = 2, 4, 0x80000003
_KEPT = {"change", "container", "nodes", "floating_nodes", "focused", "pid"}
_KEPT |= {"app_id", "window_properties", "class"}
# Hyprland stands still while a connection for a command is open.
_HYPRLAND_ANSWERS_WITHIN = 2.0

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _SocketFocus(Collector):
    compositor: session.Shell

    def __init__(self, emit: Emit) -> None:
        super().__init__()
        self._focus = Focus(emit)

    @abstractmethod
    async def _follow(self) -> None: ...

    async def collect(self) -> None:
        try:
            await self._follow()
        except (OSError, EOFError):
            raise Unavailable(f"{self.compositor} does not answer on its socket") from None
        finally:
            self._focus.lost()

    @asynccontextmanager
    async def _connected(self, path: Path | None) -> AsyncIterator[Streams]:
        if path is None:
            raise Unavailable(f"no socket of {self.compositor} is in XDG_RUNTIME_DIR")
        reader, writer = await asyncio.open_unix_connection(path)
        try:
            yield reader, writer
        finally:
            writer.close()


class SwayFocus(_SocketFocus):
    name = "sway_focus"
    compositor = session.Shell.SWAY

    async def _follow(self) -> None:
        async with self._connected(session.sway_socket()) as (reader, writer):
            for kind, body in ((_SUBSCRIBE, b'["window"]'), (_GET_TREE, b"")):
                writer.write(_SWAY_HEADER.pack(b"i3-ipc", len(body), kind) + body)
            while True:
                _, size, kind = _SWAY_HEADER.unpack(await reader.readexactly(_SWAY_HEADER.size))
                message = _without_titles(await reader.readexactly(size))
                if kind == _GET_TREE:
                    self._focus.moved(_focused_app(message))
                    self.report(True, "the focused application's id")
                elif kind == _WINDOW_EVENT and message["change"] == "focus":
                    self._focus.moved(_app(message["container"]))
                await _give_way()


class HyprlandFocus(_SocketFocus):
    name = "hyprland_focus"
    compositor = session.Shell.HYPRLAND

    async def _follow(self) -> None:
        path = session.hyprland_socket()
        async with self._connected(path) as (events, _):
            self._focus.moved(await self._active(path and path.with_name(".socket.sock")))
            self.report(True, "the focused application's id")
            while True:
                self._hear(await events.readuntil(b"\n"))
                await _give_way()

    async def _active(self, path: Path | None) -> str:
        async with asyncio.timeout(_HYPRLAND_ANSWERS_WITHIN), self._connected(path) as streams:
            reader, writer = streams
            writer.write(b"j/activewindow")
            return str(_without_titles(await reader.read()).get("class", ""))

    def _hear(self, line: bytes) -> None:
        event, _, window = line.rstrip(b"\n").partition(b">>")
        # The class, a comma and the title; or the comma alone, for no window.
        if event == b"activewindow" and window != b",":
            self._focus.moved(window.partition(b",")[0].decode(errors="replace") or UNKNOWN)


async def _give_way() -> None:
    """Reading what is already buffered does not, so a flood would hold up the keys."""
    await asyncio.sleep(0)


def _without_titles(message: bytes) -> Any:
    return json.loads(
        message.decode(errors="replace"),
        object_hook=lambda fields: {key: fields[key] for key in _KEPT & fields.keys()},
    )


def _app(node: dict[str, Any]) -> str:
    if "pid" not in node:  # A workspace or a split.
        return ""
    return node.get("app_id") or node.get("window_properties", {}).get("class") or UNKNOWN


def _focused_app(node: dict[str, Any]) -> str:
    if node.get("focused"):
        return _app(node)
    return "".join(map(_focused_app, [*node.get("nodes", []), *node.get("floating_nodes", [])]))
