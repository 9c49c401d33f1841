"""GNOME Shell, which tells the focus through the guard's extension."""

from dbus_fast import BusType

from ...focus import Focus
from ..connections.bus import Bus, is_owner_change
from ..connections.bus_collector import BusCollector
from .spec import DesktopSpec

_PATH = "/org/substitution_guard/Focus"
_INTERFACE = "org.substitution_guard.Focus"
EXTENSION = "org.substitution_guard.GnomeFocus"
NO_EXTENSION = (
    "the guard's GNOME extension is not running; unless the screen is locked, "
    "run `guardctl setup` and log in again"
)


class GnomeFocus(BusCollector, Focus):
    name = "gnome_focus"
    bus_type = BusType.SESSION
    remedy = "Run `guardctl setup`, and log in again."

    async def follow(self, bus: Bus) -> None:
        await bus.watch(EXTENSION, f"interface='{_INTERFACE}',member='Focused'")
        while True:
            if bus.is_running(EXTENSION):
                self.heard(*await bus.call(EXTENSION, _PATH, f"{_INTERFACE}.GetApp"))
            else:
                self.forget()
                self.report(False, NO_EXTENSION)
            while (signal := await bus.next_signal()) and not is_owner_change(signal):
                self.heard(*signal.body)


GNOME = DesktopSpec(
    "GNOME",
    look_alikes=("budgie", "gnome-flashback"),
    focus=GnomeFocus,
    screensaver=("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"),
    pinentries=("pinentry-gnome3",),  # The shell draws it, and holds the keyboard for it.
    draws_prompt=True,
)
