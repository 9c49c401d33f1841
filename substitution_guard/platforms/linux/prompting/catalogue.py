"""The dialogs to try on this desktop, the best first."""

import shutil
from collections.abc import Iterator, Sequence

from ...focus import Focus
from .. import session
from ..desktops.catalogue import current_desktop
from .dialog import Dialog
from .overlay import GtkOverlay, ShellOverlay
from .pinentry import Pinentry

PINENTRIES = ("pinentry", "pinentry-gtk-2", "pinentry-qt", "pinentry-gnome3", "pinentry-fltk")
# These need no Xwayland.
NATIVE_ON_WAYLAND = ("pinentry-qt", "pinentry-qt6", "pinentry-qt5", "pinentry-gnome3")


def dialogs(chosen: Sequence[str] | None, focus: Focus | None) -> Iterator[Dialog]:
    """`chosen` is the profile's pinentry. With a `focus`, a pinentry must be seen to hold it."""
    if chosen:
        yield Pinentry(chosen, focus)
        return
    desktop = current_desktop()
    if desktop.draws_prompt:
        yield ShellOverlay()
    if session.is_x11() or (session.is_wayland() and not desktop.draws_prompt):
        yield GtkOverlay()
    names = (*desktop.pinentries, *(NATIVE_ON_WAYLAND if session.is_wayland() else ()), *PINENTRIES)
    for name in filter(shutil.which, dict.fromkeys(names)):
        yield Pinentry([name], focus)
