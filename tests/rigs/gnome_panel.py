"""GNOME Shell's panel, read from inside a shell that was started with --unsafe-mode."""

import json
import math

from matplotlib.image import imread

from ..support import wait_for
from .tray import icon_in

BUTTON = "Main.panel.statusArea['substitution-guard']"
LEFT_BUTTON = 0x110
PANEL_HEIGHT = 32


class Panel:
    def __init__(self, gnome):
        self._gnome = gnome

    def evaluate(self, code):
        shell = ("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell.Eval")
        (has_run, result) = wait_for(lambda: self._gnome.caller.ask(*shell, "s", code), "the shell")
        assert has_run, result
        return json.loads(result or "null")

    def screenshot(self):
        service, path = "org.gnome.Shell.Screenshot", self._gnome.processes.folder / "shell.png"
        asking = (service, "/org/gnome/Shell/Screenshot", f"{service}.Screenshot", "bbs")
        wait_for(lambda: self._gnome.caller.ask(*asking, False, False, str(path)), "a screenshot")
        return imread(path)

    def await_icon(self, name):
        return wait_for(lambda: icon_in(self.screenshot()[:PANEL_HEIGHT], name), f"the icon {name}")

    def icons(self):
        """Return who draws each of the guard's icons: `substitution` is its own extension."""
        roles = (
            role.partition("-")[0] for role in self.evaluate("Object.keys(Main.panel.statusArea)")
        )
        return [role for role in roles if role in ("substitution", "appindicator")]

    def labels(self):
        return self.evaluate(f"{BUTTON}.menu._getMenuItems().map(item => item.label.text)")

    def open_menu(self):
        self._click(BUTTON)
        wait_for(lambda: self.evaluate(f"{BUTTON}.menu.isOpen"), "the menu")

    def choose(self, start):
        self.open_menu()
        place = next(n for n, label in enumerate(self.labels()) if label.startswith(start))
        self._click(f"{BUTTON}.menu._getMenuItems()[{place}]")

    def press(self, name):
        """Click a button of the open dialog."""
        within = "(function all(it) { return [it, ...it.get_children().flatMap(all)]; })"
        dialogs = "Main.layoutManager.modalDialogGroup"
        self._click(f"{within}({dialogs}).find(it => it.accessible_name === '{name}')")

    def _click(self, actor):
        def is_over_it():
            (x, y), (width, height), (at_x, at_y, _), is_hovered = self.evaluate(
                f"(it => [it.get_transformed_position(), it.get_transformed_size(),"
                f" global.get_pointer(), it.hover])({actor})"
            )
            if None in (x, width):  # It has not been laid out.
                return False
            step = (x + width / 2 - at_x, y + height / 2 - at_y)
            if is_hovered and math.hypot(*step) < 2:
                return True
            # Only a pointer at rest clicks. A busy shell would take a step twice, and overshoot.
            self._gnome.send_input("PointerMotionRelative", "dd", *map(float, step))
            if math.hypot(*step) >= 2:
                wait_for(
                    lambda: self.evaluate("global.get_pointer()")[:2] != [at_x, at_y], "a move"
                )
            return False

        wait_for(is_over_it, "the pointer")
        for down in (True, False):
            self._gnome.send_input("PointerButton", "ib", LEFT_BUTTON, down)
