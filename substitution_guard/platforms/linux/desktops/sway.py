"""sway, which tells the focus on its i3 socket."""

import os
import struct
from pathlib import Path
from typing import Any

from ...focus import NO_WINDOW, UNKNOWN, Focus
from ..connections.compositor import give_way, opened, without_titles
from ..session import listening
from .spec import DesktopSpec

_HEADER = struct.Struct("=6sII")
_SUBSCRIBE, _GET_TREE = 2, 4
_WORKSPACE_EVENT, _WINDOW_EVENT = 0x80000000, 0x80000003
_KEPT = {"change", "container", "current", "nodes", "floating_nodes", "focused", "pid"}
_KEPT |= {"app_id", "window_properties", "class"}

Node = dict[str, Any]


class SwayFocus(Focus):
    name = "sway_focus"

    async def collect(self) -> None:
        async with opened(_socket(), "sway") as (reader, self._writer):
            self._send(_SUBSCRIBE, '["window", "workspace"]')
            self._send(_GET_TREE)
            while True:
                _, size, kind = _HEADER.unpack(await reader.readexactly(_HEADER.size))
                message = without_titles(await reader.readexactly(size), _KEPT)
                if kind == _GET_TREE:
                    self.heard(_app(_focused(message)))
                elif kind == _WINDOW_EVENT:
                    self._hear(message["change"], message["container"])
                elif kind == _WORKSPACE_EVENT and message["change"] == "focus":
                    self.moved(_app(_focused(message["current"])))
                await give_way()

    def _hear(self, change: str, window: Node) -> None:
        """sway has no event for a change of id, but each window event carries the present one."""
        if change in ("close", "move"):  # Neither tells of the empty workspace that it may leave.
            self._send(_GET_TREE)
        elif change == "focus" or window["focused"]:
            self.moved(_app(window))

    def _send(self, kind: int, text: str = "") -> None:
        self._writer.write(_HEADER.pack(b"i3-ipc", len(text), kind) + text.encode())


def _socket() -> Path | None:
    return listening(os.environ.get("SWAYSOCK"), "sway-ipc.*.sock")


def _app(node: Node) -> str:
    if "pid" not in node:  # A workspace or a split.
        return NO_WINDOW
    return node.get("app_id") or node.get("window_properties", {}).get("class") or UNKNOWN


def _focused(node: Node) -> Node:
    if node.get("focused"):
        return node
    children = [*node.get("nodes", []), *node.get("floating_nodes", [])]
    return next(filter(None, map(_focused, children)), {})


SWAY = DesktopSpec("sway", socket=_socket, focus=SwayFocus, variables=("SWAYSOCK",))
