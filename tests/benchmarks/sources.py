"""The ways in which input reaches a guard. Each sends the same events to all that it serves."""

import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from evdev import ecodes as e
from Xlib import X
from Xlib.display import Display
from Xlib.ext import xinput, xtest

from substitution_guard.control.client import connect
from substitution_guard.events import Button, Event, Key
from substitution_guard.platforms.linux.input import x11_raw

from ..rigs.bus import Bus
from ..rigs.companions import BlueZ
from ..rigs.desktop import Desktop
from ..rigs.guard import FEED, Guard
from ..rigs.input_nodes import KEYBOARD, MOUSE, InputNodes, key, report
from ..rigs.system_mode import SystemGuard
from ..rigs.tray import Watcher
from ..support import as_lines, wait_for
from .bench import Bench

ONLY_READS = """import asyncio, os
async def main():
    asyncio.get_running_loop().add_reader(0, os.read, 0, 24576)
    print(flush=True)
    await asyncio.Event().wait()
asyncio.run(main())
"""


def start_floor(bench: Bench, source: object) -> int:
    """Start an asyncio loop that only reads this file, and return its pid."""
    command = (sys.executable, "-c", ONLY_READS)
    floor = bench.processes().start(*command, stdin=source, stdout=subprocess.PIPE)
    with floor.stdout:
        assert floor.stdout.readline()
    return floor.pid


class Source(ABC):
    name: str

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def serve(self, guard: Guard) -> tuple[Guard, list[int]]:
        """Start the guard, with the owner's phone near. Return it, and its resident processes."""
        bus = Bus(guard.processes)
        self._bench.cleanup.callback(bus.close)
        bus.serve(BlueZ).start().add()
        guard, others = self._start(guard, bus)
        return guard, [guard.daemon.pid, *others]

    def play(self, events: Sequence[Event]) -> None:
        shift = time.time() - events[0].t
        for event in events:
            time.sleep(max(0, event.t + shift - time.time()))
            self._send(event, event.t + shift)

    @abstractmethod
    def floor(self) -> int: ...

    @abstractmethod
    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]: ...

    @abstractmethod
    def _send(self, event: Event, t: float) -> None: ...


class X11(Source):
    name = "X11"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._desktop = Desktop(bench.processes())
        self._desktop.open_window("Editor")
        self._display_name = self._desktop.processes.env["DISPLAY"]

    def floor(self) -> int:
        display = Display(f"unix/{self._display_name}")
        kinds = sum(1 << kind for kind in range(x11_raw.KEY_PRESS, x11_raw.MOTION + 1))
        display.screen().root.xinput_select_events([(xinput.AllMasterDevices, kinds)])
        display.sync()
        return start_floor(self._bench, display.fileno())

    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]:
        guard.processes.env["DISPLAY"] = self._display_name
        guard.start()
        wait_for(lambda: guard.status()["collectors"]["x11"]["available"], "X11")
        return guard, []

    def _send(self, event: Event, t: float) -> None:
        display = self._desktop.display
        if type(event) is Key:
            xtest.fake_input(display, X.KeyPress if event.down else X.KeyRelease, event.code + 8)
        elif type(event) is Button:
            xtest.fake_input(display, X.ButtonPress if event.down else X.ButtonRelease, 1)
        else:
            xtest.fake_input(display, X.MotionNotify, True, x=event.dx, y=event.dy)
        display.flush()


class X11WithTray(X11):
    name = "X11 with a tray"

    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]:
        tray = bus.serve(Watcher).start()
        started = super()._start(guard, bus)
        wait_for(tray.items, "the icon")
        return started


class Evdev(Source):
    name = "evdev"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._keyboards, self._mice = [], []

    def floor(self) -> int:
        node = self._nodes(self._bench.processes()).plug(0, KEYBOARD)
        self._keyboards.append(node)
        self._mice.append(node)
        with node.path.open("rb") as pipe:
            return start_floor(self._bench, pipe)

    def _nodes(self, processes) -> InputNodes:
        nodes = InputNodes(processes)
        self._bench.cleanup.callback(nodes.close)
        return nodes

    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]:
        nodes = self._nodes(guard.processes)
        self._keyboards.append(nodes.plug(0, KEYBOARD))
        self._mice.append(nodes.plug(1, MOUSE))
        guard.start()
        wait_for(lambda: len(guard.status()["collectors"]["evdev"]["devices"]) == 2, "the nodes")
        return guard, []

    def _send(self, event: Event, t: float) -> None:
        if type(event) is Key:
            nodes, data = self._keyboards, key(t, event.code, event.down)
        elif type(event) is Button:
            nodes, data = self._mice, key(t, event.code, event.down)
        else:
            steps = ((e.EV_REL, e.REL_X, event.dx), (e.EV_REL, e.REL_Y, event.dy))
            nodes, data = self._mice, report(t, *steps)
        for node in nodes:
            node.send(data)


class SystemMode(Evdev):
    name = "system mode with its agent"

    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]:
        nodes = self._nodes(guard.processes)
        system = SystemGuard(guard, bus, nodes)
        self._bench.cleanup.callback(system.close)
        self._keyboards.append(system.keyboard)
        self._mice.append(nodes.plug(1, MOUSE))
        system.start()
        system.processes.env["DISPLAY"] = Desktop(self._bench.processes()).processes.env["DISPLAY"]
        return system, [system.start_agent().pid]


class Feed(Source):
    name = "a sensor on the socket"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._sockets: list[socket.socket] = []

    def floor(self) -> int:
        ours, theirs = socket.socketpair()
        self._sockets.append(self._bench.cleanup.enter_context(ours))
        with theirs:
            return start_floor(self._bench, theirs)

    def _start(self, guard: Guard, bus: Bus) -> tuple[Guard, list[int]]:
        guard.start()
        self._sockets.append(self._bench.cleanup.enter_context(connect(guard.paths)))
        self._sockets[-1].sendall(FEED)
        return guard, []

    def _send(self, event: Event, t: float) -> None:
        line = as_lines([replace(event, t=t)]).encode()
        for connection in self._sockets:
            connection.sendall(line)
