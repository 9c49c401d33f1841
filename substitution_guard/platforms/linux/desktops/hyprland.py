"""Hyprland, which has one socket for events and another for commands."""

import asyncio
import os
from pathlib import Path

from ....storage.paths import user_config_path
from ...focus import NO_WINDOW, UNKNOWN, Focus
from ..connections.compositor import give_way, opened, without_titles
from ..session import listening
from .lock_notify import LockNotify
from .spec import DesktopSpec

_SIGNATURE = "HYPRLAND_INSTANCE_SIGNATURE"
_ANSWERS_WITHIN = 10.0


class HyprlandFocus(Focus):
    name = "hyprland_focus"

    async def collect(self) -> None:
        self._path = _socket()
        async with opened(self._path, "Hyprland") as (events, _):
            active = without_titles(await self._ask("j/activewindow"), {"class"})
            self.heard(str(active.get("class", NO_WINDOW)))
            while True:
                line = await events.readuntil(b"\n")
                event, _, fields = line.decode(errors="replace").rstrip("\n").partition(">>")
                if event == "activewindow":  # The class and the title; or a comma, for no window.
                    self.moved(NO_WINDOW if fields == "," else fields.partition(",")[0] or UNKNOWN)
                await give_way()

    async def _ask(self, command: str) -> bytes:
        path = self._path and self._path.with_name(".socket.sock")
        async with asyncio.timeout(_ANSWERS_WITHIN), opened(path, "Hyprland") as (reader, writer):
            writer.write(command.encode())
            return await reader.read()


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
    lock_watch=LockNotify,
    lockers=(("hyprlock",), ("swaylock",)),
    variables=(_SIGNATURE,),
    autostart=_autostart,
)
