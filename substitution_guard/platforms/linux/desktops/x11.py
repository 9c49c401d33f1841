"""X11, under any window manager."""

from .spec import DesktopSpec
from .x11_focus import X11Focus

X11 = DesktopSpec(
    focus=X11Focus,
    lockers=(("i3lock", "--nofork"), ("xsecurelock",), ("slock",)),
    variables=("DISPLAY", "XAUTHORITY"),
)
