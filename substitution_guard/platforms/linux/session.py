"""Which desktop this is, told from the environment and from the sockets that it has open."""

import os
import socket
from enum import StrEnum
from pathlib import Path


class Shell(StrEnum):
    GNOME = "GNOME"
    KDE = "KDE"
    SWAY = "sway"
    HYPRLAND = "Hyprland"


def is_wayland() -> bool:
    # Xwayland sets DISPLAY too, and a user manager keeps an earlier login's WAYLAND_DISPLAY.
    is_x11 = os.environ.get("XDG_SESSION_TYPE") == "x11" and os.environ.get("DISPLAY")
    return bool(os.environ.get("WAYLAND_DISPLAY")) and not is_x11


def is_x11() -> bool:
    return bool(os.environ.get("DISPLAY")) and not is_wayland()


def adopt_wayland_display() -> None:
    """Supply WAYLAND_DISPLAY where the compositor never told the user manager of it."""
    may_be_wayland = not is_x11() or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    if may_be_wayland and not is_wayland() and (found := _listening(None, "wayland-*")):
        os.environ["WAYLAND_DISPLAY"] = found.name


def shell() -> Shell | None:
    names = os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":")
    # Budgie and GNOME Flashback name GNOME as well, and are not its shell.
    if {"budgie", "gnome-flashback"}.isdisjoint(names):
        for known in Shell:
            if known.lower() in names:
                return known
    if sway_socket():
        return Shell.SWAY
    return Shell.HYPRLAND if hyprland_socket() else None


def sway_socket() -> Path | None:
    return _listening(os.environ.get("SWAYSOCK"), "sway-ipc.*.sock")


def hyprland_socket() -> Path | None:
    """Return the socket for events."""
    signature = os.environ.get("HYPRLAND_INSTANCE_SIGNATURE")
    return _listening(signature and f"hypr/{signature}/.socket2.sock", "hypr/*/.socket2.sock")


def _listening(given: str | None, pattern: str) -> Path | None:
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
