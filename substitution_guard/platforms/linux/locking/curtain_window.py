"""The curtain's process: one window over every monitor, with a hole where the prompt is.

A hole works under any window manager, whereas compositors draw unmanaged windows on top however
they are stacked. It grabs nothing, since a grab would keep the prompt or a locker from starting.
It imports little, because the desktop is in view until it has started.
"""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import shape

from ..connections.x11_display import class_names, open_local_display
from ..desktops.curtain_terms import CURTAIN, LOCKING, SHELL_DRAWS_PROMPT, is_prompt

GUARD_HANGS_AFTER = 4.0
# A prompt that has not been recognised by then may be waiting behind the curtain.
PROMPT_SHOWS_WITHIN = 3.0
# Keeps a tussle with another program, over the top or the focus, from taking a whole core.
REST = 0.005
# A window manager puts a frame or two around a window.
DEEPEST_FRAMING = 2
SLATE = (0x2020, 0x2424, 0x2C2C)

Rectangle = tuple[int, int, int, int]


class CurtainWindow:
    def __init__(self, display: Display) -> None:
        self._display, self._root = display, display.screen().root
        self._shadow = display.intern_atom("_GTK_FRAME_EXTENTS")
        self._window = self._root.create_window(
            *(0, 0, 1, 1, 0, X.CopyFromParent),
            background_pixel=display.screen().default_colormap.alloc_color(*SLATE).pixel,
            override_redirect=True,
            event_mask=X.FocusChangeMask | X.KeyPressMask | X.ButtonPressMask,
        )
        self._window.set_wm_class(CURTAIN, CURTAIN)
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)
        self._outline: list[Rectangle] = []
        self._focus_taken_from: Any = X.PointerRoot
        self.has_seen_prompt = SHELL_DRAWS_PROMPT in sys.argv

    def arrange(self, stays_on_top: bool) -> None:
        in_view = [one for one in self._root.query_tree().children if _is_viewable(one)]
        prompts = [prompt for one in in_view for prompt in _prompts_in(one, DEEPEST_FRAMING)]
        self.has_seen_prompt |= bool(prompts)
        self._cut([self._place_of(prompt) for prompt in prompts])
        if self._window not in in_view:
            self._window.map()
        if stays_on_top and in_view[-1:] != [self._window]:
            self._window.raise_window()
        # With no prompt up, a retyped PIN or an early password would go to a hidden window.
        focus = self._display.get_input_focus().focus
        if prompts and focus == self._window:
            self._focus(prompts[-1])
        elif not prompts and focus != self._window:
            if focus not in (X.NONE, X.PointerRoot):
                self._focus_taken_from = focus
            self._focus(self._window)

    def give_back_focus(self) -> None:
        if self._display.get_input_focus().focus == self._window:
            self._focus(self._focus_taken_from)
            self._display.sync()

    def _focus(self, window: Any) -> None:
        self._display.set_input_focus(window, X.RevertToPointerRoot, X.CurrentTime)

    def _place_of(self, prompt: Any) -> Rectangle:
        """Leave out the title bar, by which it could be dragged, and any see-through shadow."""
        size, corner = prompt.get_geometry(), self._root.translate_coords(prompt, 0, 0)
        shadow = prompt.get_full_property(self._shadow, X.AnyPropertyType)
        left, right, top, bottom = shadow.value if shadow else (0, 0, 0, 0)
        width, height = size.width - left - right, size.height - top - bottom
        return corner.x + left, corner.y + top, width, height

    def _cut(self, holes: list[Rectangle]) -> None:
        size = self._root.get_geometry()  # The root spans all monitors, and grows with a new one.
        whole = (0, 0, size.width, size.height)
        if [whole, *holes] != self._outline:
            self._outline = [whole, *holes]
            self._window.configure(width=size.width, height=size.height)
            for operation, parts in ((shape.SO.Set, [whole]), (shape.SO.Subtract, holes)):
                self._window.shape_rectangles(operation, shape.SK.Bounding, 0, 0, 0, parts)


def _is_viewable(window: Any) -> bool:
    try:
        return bool(window.get_attributes().map_state == X.IsViewable)
    except error.XError:
        return False


def _prompts_in(window: Any, depth: int) -> Iterator[Any]:
    with suppress(error.XError):
        if any(map(is_prompt, class_names(window))):
            if _is_viewable(window):
                window.change_attributes(event_mask=X.StructureNotifyMask)
                yield window
        elif depth:
            for child in window.query_tree().children:
                yield from _prompts_in(child, depth - 1)


def _follow_guard(display: Display, curtain: CurtainWindow) -> None:
    began = heard_at = time.monotonic()
    is_asking = is_stale = True
    while (patience := heard_at + GUARD_HANGS_AFTER - time.monotonic()) > 0:
        if is_stale:
            with suppress(error.XError):  # A window has gone, and an event will say so.
                curtain.arrange(stays_on_top=is_asking)
            display.flush()
            time.sleep(REST)
        is_overdue = time.monotonic() - began > PROMPT_SHOWS_WITHIN
        if is_asking and is_overdue and not curtain.has_seen_prompt:
            return
        wait = 0 if display.pending_events() else patience
        if sys.stdin in select.select([sys.stdin, display], [], [], wait)[0]:
            if not (beats := os.read(sys.stdin.fileno(), 1024)):
                return
            heard_at, is_asking = time.monotonic(), LOCKING not in beats
        is_stale = bool([display.next_event() for _ in range(display.pending_events())])


def main() -> None:
    host, _, number = os.environ["DISPLAY"].rpartition(":")
    if host not in ("", "unix"):  # The guard never uses the network.
        return
    with suppress(error.DisplayError, error.ConnectionClosedError):
        display = open_local_display(number)
        display.set_error_handler(lambda *_: None)
        if display.has_extension(shape.extname):
            curtain = CurtainWindow(display)
            _follow_guard(display, curtain)
            curtain.give_back_focus()


if __name__ == "__main__":
    main()
