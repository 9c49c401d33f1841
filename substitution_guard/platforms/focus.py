"""What every desktop's focus collector does with an application's id."""

import time

from ..events import App
from ..storage.traces.records import LONGEST_NAME
from .collector import Collector

# A window with no id, and no window. Neither is learnt, but each ends the last one's exemption.
UNKNOWN, NO_WINDOW = "unknown", ""


class Focus(Collector):
    """It runs even with the apps group off: the prompt and the profile's rules need it."""

    emits = (App,)
    _last = UNKNOWN
    # The one that has the focus now.
    app = UNKNOWN

    def moved(self, app: str) -> None:
        self.app = app
        if app != self._last and (app or self._last != UNKNOWN):
            self._last, now = app, time.time()
            self.emit(App(now, app[:LONGEST_NAME], time.localtime(now).tm_gmtoff))

    def heard(self, app: str) -> None:
        """An answer also shows that the source works."""
        self.moved(app)
        self.report(True, "the focused application's id")

    def forget(self) -> None:
        self.moved(UNKNOWN)
