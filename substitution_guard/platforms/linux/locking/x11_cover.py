"""Notices X lockers, whoever started them, by the unmanaged window they put over everything."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import res, shape

from ...host.logs import log
from ...host.tasks import spawn
from ...screen import GIVES_UP_WITHIN
from ..connections.x11_collector import X11Collector
from ..connections.x11_display import class_names
from .locker_processes import ends_well, running

# Process names, or how they begin.
LOCKERS = ("i3lock", "slock", "xsecurelock", "xlock", "alock", "kscreenlocker", "xtrlock")
# These also just blank the screen, and then any key dismisses them.
SAVERS = ("xscreensaver", "cinnamon-screen", "mate-screensave", "xfce4-screensav")
# The class of the guard's own overlay, which is no locker.
OWN_PROMPT = "substitution-guard-prompt"
# Some lockers have a window for each monitor.
SMALLEST_MONITOR = 480

# Lockers whose process, once it has forked, lasts until the unlock, and then exits by itself.
ONE_LOCK_LOCKERS = ("i3lock", "xsecurelock", "xlock", "alock", "xtrlock")
FORKS_WITHIN, EXITS_WITHIN = 1.0, 1.0

_LOCKER, _COVER, _PROCESS = "x11 locker", "x11 cover", "x11 locker's process"
_RESTACKING = (X.MapNotify, X.UnmapNotify, X.ConfigureNotify, X.CirculateNotify)


class X11Cover(X11Collector):
    name = "x11_cover"
    emits = ()
    _following: asyncio.Task[None] | None = None

    def forget(self) -> None:
        if self._following is not None:
            self._following.cancel()
        for source in (_LOCKER, _COVER):
            self.screen.lose(source)

    def subscribe(self, display: Display) -> str:
        self._display, self._root = display, display.screen().root
        self._has_shapes = display.has_extension(shape.extname)
        self._reshaped = display.extension_event.ShapeNotify if self._has_shapes else None
        self._wm_state = display.intern_atom("WM_STATE")
        # The windows that are large enough to be covers, with their programs.
        self._candidates: dict[Any, str] = {}
        self._told = {_LOCKER: False, _COVER: False}
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        for window in self._root.query_tree().children:
            self._examine(window)
        self._tell()
        return "windows that cover the screen"

    def handle(self, event: Any) -> None:
        if event.send_event:
            return
        if event.type == X.UnmapNotify:
            self._candidates.pop(event.window, None)
        elif event.type in (X.MapNotify, X.ConfigureNotify) and event.override:
            self._examine(event.window)
        if event.type in _RESTACKING or event.type == self._reshaped:
            self._tell()

    def _examine(self, window: Any) -> None:
        self._candidates.pop(window, None)
        with suppress(error.XError):
            if (program := self._candidate(window)) is not None:
                self._candidates[window] = program
                if self._has_shapes:
                    window.shape_select_input(True)

    def _candidate(self, window: Any) -> str | None:
        kind = window.get_attributes()
        if kind.map_state != X.IsViewable or not kind.override_redirect:
            return None
        if kind.win_class == X.InputOnly:  # xtrlock leaves the screen in view.
            return "xtrlock" if self._program(window).startswith("xtrlock") else None
        size, screen = window.get_geometry(), self._root.get_geometry()
        if min(size.width, size.height) < SMALLEST_MONITOR:
            return None
        if (program := self._program(window)) == OWN_PROMPT:
            return None
        is_whole = size.width >= screen.width and size.height >= screen.height
        return program if is_whole or program.startswith(LOCKERS + SAVERS) else None

    def _tell(self) -> None:
        others = {one for one, name in self._candidates.items() if not name.startswith(LOCKERS)}
        found = {_LOCKER: len(others) < len(self._candidates), _COVER: self._is_hidden_by(others)}
        for source, covered in found.items():
            if covered != self._told[source]:
                self.post(self._cover, source, covered)
        self._told = found

    def _cover(self, source: str, covered: bool) -> None:
        self.screen.cover(source, covered, source == _LOCKER, GIVES_UP_WITHIN)
        if source == _LOCKER and covered:
            self._following = spawn(self._follow_process())
        elif source == _LOCKER and self._following is not None:
            self._loop.call_later(EXITS_WITHIN, self._following.cancel)

    async def _follow_process(self) -> None:
        """A window goes in the same way whether its locker was satisfied or killed."""
        await asyncio.sleep(FORKS_WITHIN)
        find = partial(running, ONE_LOCK_LOCKERS, "DISPLAY")
        if (found := find()) and self.screen.is_locked_by(_LOCKER):
            source, is_clean = f"{_PROCESS} {found[0]}", True
            self.screen.report(source, True)
            try:
                is_clean = await ends_well(find)
            except OSError as failure:  # As before Linux 5.3. Then only the window tells.
                log.warning("cannot follow the locker's process", why=failure.strerror)
            finally:
                self.screen.report(source, False, is_clean)

    def _is_hidden_by(self, windows: set[Any]) -> bool:
        """Whether one of these that takes input is above every application's window.

        A desktop background is below them, and a compositor's overlay is not in the tree at all.
        """
        for window in reversed(self._root.query_tree().children if windows else []):
            with suppress(error.XError):
                if self._is_application(window):
                    return False
                if window in windows and self._takes_input(window):
                    return True
        return False

    def _is_application(self, window: Any) -> bool:
        kind = window.get_attributes()
        if kind.map_state != X.IsViewable or kind.win_class == X.InputOnly:
            return False
        # Some window managers, i3 among them, make their frames override-redirect.
        return not kind.override_redirect or any(
            child.get_property(self._wm_state, X.AnyPropertyType, 0, 0)
            for child in window.query_tree().children
        )

    def _takes_input(self, window: Any) -> bool:
        return not self._has_shapes or all(
            window.shape_get_rectangles(kind).rectangles
            for kind in (shape.SK.Input, shape.SK.Bounding)
        )

    def _program(self, window: Any) -> str:
        """Name the window's program by its class, or else, as slock sets none, by its process."""
        if names := class_names(window):
            return names[0].lower()
        if self._display.has_extension(res.extname):
            wanted = {"client": window.id, "mask": res.LocalClientPIDMask}
            for client in self._display.res_query_client_ids([wanted]).ids:
                with suppress(OSError):
                    return Path(f"/proc/{client.value[0]}/comm").read_text(errors="replace")
        return ""
