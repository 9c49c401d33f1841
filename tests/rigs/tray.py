"""Trays: waybar under sway, worked with a pointer; and a stand-in that reads the icon by D-Bus."""

import io
import json
import socket
import struct
import subprocess

import numpy as np
from dbus_fast import Variant
from matplotlib.image import imread

from substitution_guard.platforms.linux.tray.icons import ICONS

from ..support import wait_for
from .services import PROPERTIES
from .shells import Caller

ITEM, MENU = "org.kde.StatusNotifierItem", "com.canonical.dbusmenu"
ROW = 30
STYLE = f"""* {{ font: 13px "DejaVu Sans"; }}
window#waybar {{ background: #222; }}
menu {{ background: #fff; padding: 0; }}
menuitem {{ min-height: {ROW}px; padding: 0 10px; }}"""


def where(picture, colour):
    """Return the rows and the columns of the pixels that have this colour."""
    wanted = np.array(list(bytes.fromhex(colour)))
    return np.nonzero((np.abs(255 * picture[..., :3] - wanted) < 3).all(axis=-1))


def icon_in(picture, name):
    """Return the middle of a shield of this icon's colour, if there is one."""
    rows, columns = where(picture, ICONS[name][0])
    return (int(columns.mean()), int(rows.mean())) if len(rows) > 30 else None


class Waybar:
    def __init__(self, sway):
        self._sway, self._processes = sway, sway.processes
        self._pointer = _plug_pointer(sway.runtime / sway.processes.env["WAYLAND_DISPLAY"])

    def start(self):
        config, style = (self._processes.folder / name for name in ("waybar.json", "waybar.css"))
        bar = {"height": ROW, "modules-left": ["tray"], "tray": {"icon-size": 22}}
        config.write_text(json.dumps(bar))
        style.write_text(STYLE)
        self.process = self._processes.start(
            "waybar", "--config", config, "--style", style, env={"NO_AT_BRIDGE": "1"}
        )

    def close(self):
        self._pointer.close()

    def screenshot(self):
        command = ("grim", "-l", "0", "-g", "0,0 400x260", "-")
        return imread(io.BytesIO(subprocess.check_output(command, env=self._processes.env)))

    def await_icon(self, name):
        return wait_for(lambda: icon_in(self.screenshot()[:ROW], name), f"the icon {name}")

    def open_menu(self, icon, choices):
        """Return where it ends, once it has its two lines of text and so many choices."""

        def bottom():
            rows, _ = where(self.screenshot()[:, 150:160], "ffffff")
            return rows.size and round(np.ptp(rows) / ROW) == 2 + choices and rows.max()

        self._click(*self.await_icon(icon))
        return wait_for(bottom, "the menu")

    def choose(self, icon, place, of):
        self._click(60, self.open_menu(icon, of) - (of - place) * ROW - ROW // 2)

    def _click(self, x, y):
        for step in (f"set {x + 1} {y}", f"set {x} {y}", "press button1", "release button1"):
            self._sway.tell(f"seat seat0 cursor {step}")


def _plug_pointer(display):
    """With no pointer on the seat no window hears a click. This one lasts as the socket does."""
    registry, done, manager, pointer = range(2, 6)
    wanted = b"zwlr_virtual_pointer_manager_v1\0"
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(display))

    def send(target, opcode, body):
        connection.sendall(struct.pack("IHH", target, opcode, 8 + len(body)) + body)

    send(1, 1, struct.pack("I", registry))
    send(1, 0, struct.pack("I", done))
    with connection.makefile("rb") as events:
        while (header := struct.unpack("IHH", events.read(8)))[0] != done:
            if wanted in (body := events.read(header[2] - 8)):
                send(registry, 0, body[:-4] + struct.pack("II", 1, manager))
    send(manager, 0, struct.pack("II", 0, pointer))
    return connection


class Watcher(Caller):
    name = "org.kde.StatusNotifierWatcher"

    def __init__(self, address):
        super().__init__(address)
        self.registered = []

    def on_RegisterStatusNotifierItem(self, call):
        self.registered += call.body

    def items(self):
        """Return the properties of each item that is still there."""
        asking = ("/StatusNotifierItem", f"{PROPERTIES}.GetAll", "s", ITEM)
        return [reply[0] for item in self.registered if (reply := self.ask(item, *asking))]

    def call_menu(self, method, *arguments):
        return self.ask(self.registered[-1], "/Menu", f"{MENU}.{method}", *arguments)

    def labels(self):
        """Return the number of each line of the menu, by its label."""
        layout = self.registered and self.call_menu("GetLayout", "iias", 0, -1, [])
        nodes = [child.value for child in layout[1][2]] if layout else []
        return {item["label"].value: number for number, item, _ in nodes if "label" in item}

    def await_line(self, start):
        def find():
            return next((n for label, n in self.labels().items() if label.startswith(start)), None)

        return wait_for(find, f"a line that starts with {start}")

    def click(self, number):
        assert self.call_menu("Event", "isvu", number, "clicked", Variant("i", 0), 0) == []

    def choose(self, start):
        self.click(self.await_line(start))
