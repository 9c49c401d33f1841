"""The focus from any compositor that offers wlroots' foreign-toplevel protocol."""

from dataclasses import dataclass

from ...focus import NO_WINDOW, UNKNOWN, Focus
from ..connections.wayland import BOUND, bound_to, first_word, string

_INTERFACE = b"zwlr_foreign_toplevel_manager_v1"
_TOPLEVEL, _DESTROY = 0, 7
# A window's events. Its title is one more, and is never decoded.
_APP_ID, _STATE, _DONE, _CLOSED = 1, 4, 5, 6
_ACTIVATED = 2


@dataclass
class _Toplevel:
    app: str = UNKNOWN
    is_active: bool = False


class ToplevelFocus(Focus):
    name = "focus"
    remedy = "Rules for applications do nothing here. The other groups guard without it."

    async def collect(self) -> None:
        async with bound_to(_INTERFACE, "which application has the focus") as compositor:
            windows: dict[int, _Toplevel] = {}
            all_told, focused = compositor.sync(), None
            while True:
                sender, event, body = await compositor.receive()
                window = windows.get(sender)
                if sender == all_told:
                    self.heard(windows[focused].app if focused else NO_WINDOW)
                elif (sender, event) == (BOUND, _TOPLEVEL):
                    windows[first_word(body)] = _Toplevel()
                elif window is None:
                    continue
                elif event == _APP_ID:
                    window.app = string(body).decode(errors="replace") or UNKNOWN
                elif event == _STATE:
                    window.is_active = _ACTIVATED in memoryview(body)[4:].cast("I")
                elif event == _DONE and window.is_active:
                    focused = sender
                    self.moved(window.app)
                elif event in (_DONE, _CLOSED) and sender == focused:
                    focused = None
                    self.moved(NO_WINDOW)
                if event == _CLOSED and window is not None:
                    del windows[sender]
                    compositor.send(sender, _DESTROY)
