"""Xvfb with a window manager, and hands to type at it in real time."""

import os
import subprocess
import time
from contextlib import suppress
from random import SystemRandom

import numpy as np
from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import xtest
from Xlib.protocol.event import ClientMessage

from ..generated.typing import CODES
from ..support import wait_for
from .lockers import PASSWORD, give_a_password

ESCAPE = 1
PROMPT = "substitution-guard-prompt"


def adopt_environment(processes, monkeypatch):
    """For code that runs in the test's own process: give it nothing but the rig's session."""
    for name in os.environ.keys() - processes.env.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in processes.env.items():
        monkeypatch.setenv(name, value)


def start_xvfb(processes, *more, numbers=None):
    """Its own choice, the lowest free number, may be one that another test's guard still tries."""
    options = ("-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset", *more)
    for number in numbers or SystemRandom().sample(range(100, 2000), 5):
        command = ("Xvfb", f":{number}", "-displayfd", "1", *options)
        server = processes.start(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with server.stdout:
            if server.stdout.readline():  # Else the number is taken.
                processes.env["DISPLAY"] = f":{number}"
                return server
    raise AssertionError("Xvfb does not start")


class Desktop:
    def __init__(self, processes, manager="openbox"):
        self.processes, self.server = processes, start_xvfb(processes)
        self.display = Display(f"unix/{processes.env['DISPLAY']}")
        # Else a new window gets a destroyed one's id, while openbox is still tidying that away.
        self.display.display.free_resource_id = lambda _: None
        self.root = self.display.screen().root
        (settings := processes.folder / "i3.conf").write_text("# i3 config file (v4)\n")
        options = ("-c", settings) if manager == "i3" else ()
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.manager = processes.start(manager, *options, **quietly)
        self._await_window_manager()
        give_a_password(processes, "i3lock")

    def _await_window_manager(self):
        """openbox announces itself early, and leaves what comes next unread until more comes."""
        wait_for(lambda: self._root_property("_NET_SUPPORTING_WM_CHECK"), "the window manager")
        probe = self.open_window("Probe")
        wait_for(lambda: probe.map() or self.focused_class() == "Probe", "a managed window")
        probe.destroy()
        self.display.sync()

    def _root_property(self, name):
        found = self.root.get_full_property(self.display.intern_atom(name), X.AnyPropertyType)
        return list(found.value) if found else []

    def send(self, kind, detail=0, **where):
        xtest.fake_input(self.display, kind, detail, **where)
        self.display.sync()

    def play(self, events, until=lambda: False):
        """Type key events at their own pace. Return how many keys were pressed before `until`."""
        began, pressed, down = time.monotonic() - events[0].t, 0, set()
        for event in events:
            time.sleep(max(0, began + event.t - time.monotonic()))
            self.send(X.KeyPress if event.down else X.KeyRelease, event.code + 8)
            pressed += event.down
            (down.add if event.down else down.discard)(event.code)
            if event.down and until():
                break
        for code in down:
            self.send(X.KeyRelease, code + 8)
        return pressed

    def press(self, code):
        self.send(X.KeyPress, code + 8)
        time.sleep(0.04)
        self.send(X.KeyRelease, code + 8)
        time.sleep(0.06)

    def type(self, text):
        for letter in text:
            self.press(CODES[letter])

    def open_window(self, app, title="untitled", size=(200, 100), **attributes):
        window = self.root.create_window(0, 0, *size, 0, X.CopyFromParent, **attributes)
        window.set_wm_class(app.lower(), app)
        window.set_wm_name(title)
        window.map()
        self.display.sync()
        return window

    def make_full_screen(self, window):
        state, full = map(self.display.intern_atom, ("_NET_WM_STATE", "_NET_WM_STATE_FULLSCREEN"))
        asking = ClientMessage(window=window, client_type=state, data=(32, [1, full, 0, 1, 0]))
        self.root.send_event(asking, event_mask=X.SubstructureRedirectMask)
        self.display.sync()

    def keys_heard(self, window):
        """Count those since the last call. The window must have asked for them."""
        self.display.sync()
        events = [self.display.next_event() for _ in range(self.display.pending_events())]
        return sum(event.type == X.KeyPress and event.window == window for event in events)

    def focused_class(self):
        for window_id in filter(None, self._root_property("_NET_ACTIVE_WINDOW")):
            try:
                return self.display.create_resource_object("window", window_id).get_wm_class()[1]
            except (error.XError, TypeError):
                return ""
        return ""

    def keyboard_is_grabbed(self):
        refused = self.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        self.display.ungrab_keyboard(X.CurrentTime)
        self.display.sync()
        return refused == X.AlreadyGrabbed

    def shows_prompt(self):
        with suppress(error.XError, AttributeError, TypeError):
            return self.display.get_input_focus().focus.get_wm_class()[0] == PROMPT
        return False

    def await_prompt(self):
        """Wait as a person would: until the prompt is up, and the sentence is over."""
        wait_for(lambda: self.shows_prompt() and self.keyboard_is_grabbed(), "the PIN prompt")
        time.sleep(1.4)

    def await_pinentry(self):
        time.sleep(1.6)
        wait_for(lambda: "pinentry" in self.focused_class().lower(), "the pinentry")
        time.sleep(0.4)

    def screenshot(self):
        size = self.root.get_geometry()
        data = self.root.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFF).data
        return np.frombuffer(data, np.uint8).reshape(size.height, size.width, 4)[..., 2::-1]

    def click(self, x, y):
        self.send(X.MotionNotify, x=x, y=y)
        for kind in (X.ButtonPress, X.ButtonRelease):
            time.sleep(0.05)
            self.send(kind, 1)

    def unlock(self):
        time.sleep(1.5)  # The pause before a password.
        self.press(ESCAPE)  # i3lock forgets whatever was typed at it.
        self.type(PASSWORD + "\n")
