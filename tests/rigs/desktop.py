"""Xvfb with a window manager, and hands to type at it in real time."""

import os
import subprocess
import time
from random import SystemRandom

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import xtest

from ..generated.typing import CODES
from ..support import wait_for
from .lockers import PASSWORD, give_a_password

ESCAPE = 1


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
    def __init__(self, processes):
        self.processes, self.server = processes, start_xvfb(processes)
        self.display = Display(f"unix/{processes.env['DISPLAY']}")
        # Else a new window gets a destroyed one's id, while openbox is still tidying that away.
        self.display.display.free_resource_id = lambda _: None
        self.root = self.display.screen().root
        self.manager = processes.start("openbox", stderr=subprocess.DEVNULL)
        self._await_window_manager()
        give_a_password(processes, "i3lock")

    def _await_window_manager(self):
        """openbox announces itself early, and leaves what comes next unread until more comes."""
        wait_for(lambda: self._root_property("_NET_SUPPORTING_WM_CHECK"), "openbox")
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

    def await_prompt(self):
        """Wait as a person would: until the prompt is up, and a moment more."""
        time.sleep(1.6)
        wait_for(lambda: "pinentry" in self.focused_class().lower(), "the PIN prompt")
        time.sleep(0.4)

    def unlock(self):
        time.sleep(0.5)
        self.press(ESCAPE)  # i3lock forgets whatever was typed at it.
        self.type(PASSWORD + "\n")
