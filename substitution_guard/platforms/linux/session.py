"""Which display this is, told from the environment and from the sockets that it has open."""

import os
import socket
from pathlib import Path

IN_THE_DESKTOP = "Run this in a terminal of your desktop, without sudo."


def is_wayland() -> bool:
    # Xwayland sets DISPLAY too, and a user manager keeps an earlier login's WAYLAND_DISPLAY.
    is_x11 = os.environ.get("XDG_SESSION_TYPE") == "x11" and os.environ.get("DISPLAY")
    return bool(os.environ.get("WAYLAND_DISPLAY")) and not is_x11


def is_x11() -> bool:
    return bool(os.environ.get("DISPLAY")) and not is_wayland()


def has_display() -> bool:
    return is_wayland() or is_x11()


def adopt_wayland_display() -> None:
    """Supply WAYLAND_DISPLAY where the compositor never told the user manager of it."""
    may_be_wayland = not is_x11() or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    if may_be_wayland and not is_wayland() and (found := listening(None, "wayland-*")):
        os.environ["WAYLAND_DISPLAY"] = found.name


def listening(given: str | None, pattern: str) -> Path | None:
    """Return the socket given, or else one like it: a service's variables may be stale."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    candidates = [Path(runtime, given)] if given else []
    if runtime:
        candidates += sorted(Path(runtime).glob(pattern))
    for path in candidates:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                probe.connect(str(path))
            except OSError:
                continue
        return path
    return None
