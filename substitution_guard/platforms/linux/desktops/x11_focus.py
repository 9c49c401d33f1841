"""Which application has the focus on X11: its class, never its title."""

from contextlib import suppress
from typing import Any

from Xlib import X, Xatom, error
from Xlib.display import Display

from ...focus import NO_WINDOW, UNKNOWN, Focus
from ..connections.x11_collector import X11Collector
from ..connections.x11_display import class_names

_OF_A_WINDOW = X.PropertyChangeMask | X.StructureNotifyMask
_COMINGS_AND_GOINGS = (X.MapNotify, X.UnmapNotify, X.DestroyNotify)


class X11Focus(X11Collector, Focus):
    """The root goes on naming a window that has closed, even after the window manager ends."""

    name = "x11_focus"

    def subscribe(self, display: Display) -> str:
        self._display, self._root = display, display.screen().root
        self._active, self._manager, self._leader = (
            display.intern_atom(name)
            for name in ("_NET_ACTIVE_WINDOW", "_NET_SUPPORTING_WM_CHECK", "WM_CLIENT_LEADER")
        )
        self._followed: list[Any] = []
        self._root.change_attributes(event_mask=X.PropertyChangeMask)
        self._look()
        return "the focused window's class"

    def handle(self, event: Any) -> None:
        told_by = (self._active, self._manager, self._leader, Xatom.WM_CLASS)
        if event.type in _COMINGS_AND_GOINGS or getattr(event, "atom", None) in told_by:
            self._look()

    def _look(self) -> None:
        before, self._followed, app = self._followed, [], NO_WINDOW
        with suppress(error.XError):  # The window has gone.
            app = self._app()
        for window in set(before) - set(self._followed):
            window.change_attributes(event_mask=0)
        self.post(self.moved, app)

    def _app(self) -> str:
        if (manager := self._follow(self._root, self._manager)) is not None:
            manager.get_attributes()
        window = self._follow(self._root, self._active)
        if window is None or window.get_attributes().map_state == X.IsUnmapped:
            return NO_WINDOW
        if names := class_names(window):
            return names[-1]
        # Some toolkits name only the window that leads the others, or the one under a dialog.
        for relation in (self._leader, Xatom.WM_TRANSIENT_FOR):
            with suppress(error.XError):
                if (other := self._follow(window, relation)) and (names := class_names(other)):
                    return names[-1]
        return UNKNOWN

    def _follow(self, holder: Any, atom: int) -> Any:
        """Return the window that a property names, if any, and hear of it from now on."""
        found = holder.get_full_property(atom, Xatom.WINDOW)
        if found is None or not found.value or found.value[0] in (X.NONE, self._root.id):
            return None
        window = self._display.create_resource_object("window", found.value[0])
        window.change_attributes(event_mask=_OF_A_WINDOW)
        self._followed.append(window)
        return window
