"""X11, under any window manager."""

from ...collector import Context
from ...focus import Focus
from .spec import DesktopSpec


def _focus(context: Context) -> Focus:
    from .x11_focus import X11Focus  # No other desktop is to load Xlib.

    return X11Focus(context)


X11 = DesktopSpec(
    focus=_focus,
    lockers=(("i3lock", "--nofork"), ("xsecurelock",), ("slock",)),
    variables=("DISPLAY", "XAUTHORITY"),
)
