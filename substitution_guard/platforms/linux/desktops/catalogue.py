"""The desktops that the guard knows, and which of them this is."""

import os
from dataclasses import replace

from .. import session
from .cosmic import COSMIC
from .gnome import GNOME
from .hyprland import HYPRLAND
from .kde import KDE
from .spec import DesktopSpec
from .sway import SWAY
from .x11 import X11

DESKTOPS = (X11, GNOME, KDE, SWAY, HYPRLAND, COSMIC)
OTHER = DesktopSpec()

_OWN_VARIABLES = (name for one in DESKTOPS if one is not X11 for name in one.variables)
SESSION_VARIABLES = (*X11.variables, "WAYLAND_DISPLAY", *_OWN_VARIABLES, "XDG_CURRENT_DESKTOP")


def current_desktop() -> DesktopSpec:
    names = set(os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":"))
    named = (one for one in DESKTOPS if one.name and one.name.lower() in names)
    listening = (one for one in DESKTOPS if one.socket and one.socket())
    found = next((one for one in named if names.isdisjoint(one.look_alikes)), None)
    found = found or next(listening, OTHER)
    # On X11 a desktop keeps its lock screen and its prompt, but the server tells the focus.
    if session.is_x11():
        return replace(found, focus=X11.focus, lockers=X11.lockers)
    return found


def known_lockers() -> set[str]:
    return {program for one in (*DESKTOPS, OTHER) for program, *_ in one.lockers}
