"""sway, which tells the focus on its i3 socket."""

import os
import struct
from pathlib import Path
from typing import Any

from ...focus import UNKNOWN
from ..session import listening
from .socket_focus import SocketFocus, give_way, without_titles
from .spec import DesktopSpec

_HEADER = struct.Struct("=6sII")
_SUBSCRIBE, _GET_TREE, _WINDOW_EVENT = 2, 4, 0x80000003
_KEPT = {"change", "container", "nodes", "floating_nodes", "focused", "pid"}
_KEPT |= {"app_id", "window_properties", "class"}


class SwayFocus(SocketFocus):
    name = "sway_focus"
    compositor = "sway"

    async def follow(self) -> None:
        async with self.connected(_socket()) as (reader, writer):
            for kind, body in ((_SUBSCRIBE, b'["window"]'), (_GET_TREE, b"")):
                writer.write(_HEADER.pack(b"i3-ipc", len(body), kind) + body)
            while True:
                _, size, kind = _HEADER.unpack(await reader.readexactly(_HEADER.size))
                message = without_titles(await reader.readexactly(size), _KEPT)
                if kind == _GET_TREE:
                    self.heard(_focused_app(message))
                elif kind == _WINDOW_EVENT and message["change"] == "focus":
                    self.moved(_app(message["container"]))
                await give_way()


def _socket() -> Path | None:
    return listening(os.environ.get("SWAYSOCK"), "sway-ipc.*.sock")


def _app(node: dict[str, Any]) -> str:
    if "pid" not in node:  # A workspace or a split.
        return ""
    return node.get("app_id") or node.get("window_properties", {}).get("class") or UNKNOWN


def _focused_app(node: dict[str, Any]) -> str:
    if node.get("focused"):
        return _app(node)
    return "".join(map(_focused_app, [*node.get("nodes", []), *node.get("floating_nodes", [])]))


SWAY = DesktopSpec("sway", socket=_socket, focus=SwayFocus, variables=("SWAYSOCK",))
