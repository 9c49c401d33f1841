"""Which application has the focus on X11: its class, never its title."""

from contextlib import suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display

from ...focus import UNKNOWN, Focus
from ..x11_collector import X11Collector


class X11Focus(X11Collector, Focus):
    name = "x11_focus"

    def subscribe(self, display: Display) -> str:
        self._display = display
        self._root = display.screen().root
        self._active = display.intern_atom("_NET_ACTIVE_WINDOW")
        self._root.change_attributes(event_mask=X.PropertyChangeMask)
        with suppress(error.XError):
            self._look()
        return "the focused window's class"

    def handle(self, event: Any) -> None:
        if event.type == X.PropertyNotify and event.atom == self._active:
            self._look()

    def _look(self) -> None:
        active = self._root.get_full_property(self._active, X.AnyPropertyType)
        if active is not None and any(active.value):
            names = self._display.create_resource_object("window", active.value[0]).get_wm_class()
            self.post(self.moved, (names and names[1]) or UNKNOWN)
