"""Hyprland, which has one socket for events and another for commands."""

import asyncio
import os
from pathlib import Path

from platformdirs import user_config_path

from ...focus import UNKNOWN
from ..session import listening
from .socket_focus import SocketFocus, give_way, without_titles
from .spec import DesktopSpec

_SIGNATURE = "HYPRLAND_INSTANCE_SIGNATURE"
# Hyprland stands still while a connection for a command is open.
_ANSWERS_WITHIN = 2.0


class HyprlandFocus(SocketFocus):
    name = "hyprland_focus"
    compositor = "Hyprland"

    async def follow(self) -> None:
        path = _socket()
        async with self.connected(path) as (events, _):
            self.heard(await self._active(path and path.with_name(".socket.sock")))
            while True:
                self._hear(await events.readuntil(b"\n"))
                await give_way()

    async def _active(self, path: Path | None) -> str:
        async with asyncio.timeout(_ANSWERS_WITHIN), self.connected(path) as streams:
            reader, writer = streams
            writer.write(b"j/activewindow")
            return str(without_titles(await reader.read(), {"class"}).get("class", ""))

    def _hear(self, line: bytes) -> None:
        event, _, window = line.rstrip(b"\n").partition(b">>")
        # The class, a comma and the title; or the comma alone, for no window.
        if event == b"activewindow" and window != b",":
            self.moved(window.partition(b",")[0].decode(errors="replace") or UNKNOWN)


def _socket() -> Path | None:
    """Return the socket for events."""
    signature = os.environ.get(_SIGNATURE)
    return listening(signature and f"hypr/{signature}/.socket2.sock", "hypr/*/.socket2.sock")


def _autostart(command: str) -> str:
    """The configuration is Lua from 0.55, unless an older one is all that there is."""
    folder = user_config_path("hypr")
    if (folder / "hyprland.conf").exists() and not (folder / "hyprland.lua").exists():
        return f"exec-once = {command}"
    return f'hl.on("hyprland.start", function() hl.exec_cmd("{command}") end)'


HYPRLAND = DesktopSpec(
    "Hyprland",
    socket=_socket,
    focus=HyprlandFocus,
    variables=(_SIGNATURE,),
    autostart=_autostart,
)
