"""Reads the guard's prompt through AT-SPI, as a screen reader does. It needs the rig's bus."""

import json
import subprocess

from ..support import wait_for

READ = """
import json, gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi

def walk(node):
    for place in range(node.get_child_count()):
        yield (child := node.get_child_at_index(place))
        yield from walk(child)

for node in walk(Atspi.get_desktop(0)):
    if (states := node.get_state_set()).contains(Atspi.StateType.SHOWING):
        area = node.get_extents(Atspi.CoordType.SCREEN)
        labels = [one.get_target(0).get_name() for one in node.get_relation_set()
                  if one.get_relation_type() == Atspi.RelationType.LABELLED_BY]
        middle = [area.x + area.width // 2, area.y + area.height // 2]
        is_focused = states.contains(Atspi.StateType.FOCUSED)
        spoken = " ".join([node.get_role_name(), *labels])
        is_checked = states.contains(Atspi.StateType.CHECKED)
        print(json.dumps([node.get_name(), middle, is_focused and spoken, is_checked]))
"""


class ScreenReader:
    def __init__(self, processes):
        self._processes, self.focused, self.checked = processes, [], []
        processes.env["AT_SPI_BUS_ADDRESS"] = processes.env["DBUS_SESSION_BUS_ADDRESS"]
        registry = processes.start("/usr/libexec/at-spi2-registryd", stdout=subprocess.DEVNULL)
        assert registry.poll() is None

    def read(self):
        """Return the middle of everything that is shown, by its name."""
        done = subprocess.run(
            ("/usr/bin/python3", "-c", READ), env=self._processes.env, capture_output=True
        )
        nodes = [json.loads(line) for line in done.stdout.splitlines()]
        self.focused = [spoken for _, _, spoken, _ in nodes if spoken]
        self.checked = [name for name, _, _, is_checked in nodes if is_checked]
        return {name: middle for name, middle, *_ in nodes}

    def await_text(self, text):
        return wait_for(lambda: text in (read := self.read()) and read, f"the words {text}")
