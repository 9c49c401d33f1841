"""What every desktop's focus collector does with an application's id."""

import time

from ..errors import Absent
from ..events import App
from ..storage.traces.records import LONGEST_NAME
from .collector import Collector
from .wiring import Emit

# A window with no id. The apps group never learns this, but it ends the last one's exemption.
UNKNOWN = "unknown"


class Focus:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._last = UNKNOWN

    def moved(self, app: str) -> None:
        """Announce a change. Empty means that no window has the focus, as under a modal prompt."""
        if app and app != self._last:
            self._last, now = app, time.time()
            self._emit(App(now, app[:LONGEST_NAME], time.localtime(now).tm_gmtoff))

    def lost(self) -> None:
        self.moved(UNKNOWN)


class NoFocus(Collector):
    name = "focus"

    async def collect(self) -> None:
        raise Absent("the focus is known only on X11, and under GNOME, KDE, sway and Hyprland")
