"""A simulation of one input node, whose readers' queues behave as drivers/input/evdev.c has them.

The real collector reads it, on a loop whose time passes without sleeping.
"""

import asyncio
import math
import os
import selectors
from collections import deque
from types import SimpleNamespace

from evdev import ecodes as e

from substitution_guard.events import Button, Key, Move
from substitution_guard.platforms.linux.input import evdev_input, reader
from substitution_guard.platforms.linux.input.evdev_decoder import RECORD
from substitution_guard.platforms.screen import Screen

from .collecting import context

SYN_REPORT = (e.EV_SYN, e.SYN_REPORT, 0)


class _Queue:
    """One open descriptor's. The number of records is what the kernel gives such a device."""

    def __init__(self, device, ignored):
        self.records, self._ignored = [], ignored
        self._size = 128 if device.is_pointer else 64

    def put(self, t, changes):
        if not (changes := [change for change in changes if change[0] not in self._ignored]):
            return
        stamp = divmod(round(t * 1e6), 10**6)
        for change in (*changes, SYN_REPORT):
            if len(self.records) + 1 == self._size:
                self.records = [RECORD.pack(*stamp, e.EV_SYN, e.SYN_DROPPED, 0)]
            self.records.append(RECORD.pack(*stamp, *change))


class SimulatedNode(selectors.SelectSelector):
    """It is the loop's selector too, and moves the time on where that would wait."""

    def __init__(self, device, folder, monkeypatch):
        super().__init__()
        self._device, self._queues, self._coming = device, {}, deque()
        self.now, self.reads = 0.0, 0
        # When each event was heard.
        self.heard_at = []
        (folder / "event0").touch()
        monkeypatch.setenv(evdev_input.FOLDER_VARIABLE, str(folder))
        monkeypatch.setattr(evdev_input, "open_node", self._open)
        monkeypatch.setattr(reader, "os", SimpleNamespace(read=self._read, close=os.close))

    def play(self, events, late_by=0.0, held_up=(0, 0)):
        """Return what the collector hears. Its loop may wake late, or for a time not at all."""
        self._coming.extend(events)
        self._late_by, self._held_up = late_by, held_up
        heard = []

        def emit(event):
            heard.append(event)
            self.heard_at.append(self.now)

        async def listen():
            collector = evdev_input.EvdevInput(context(emit, Screen()))
            await asyncio.wait([asyncio.create_task(collector.attempt())], timeout=events[-1].t + 9)

        with asyncio.Runner(loop_factory=self._make_loop) as runner:
            runner.run(listen())
        return heard

    def select(self, timeout=None):
        due = self.now + math.ceil(timeout * 1000) / 1000  # As asyncio rounds it for epoll.
        while not self._ready() and self.now < due:
            self._pass_to(min(self._coming[0].t if self._coming else due, due))
        if timeout:
            self._pass_to(self.now + self._late_by)
        if self._held_up[0] <= self.now < self._held_up[1]:
            self._pass_to(self._held_up[1])
        return self._ready()

    def _make_loop(self):
        loop = asyncio.SelectorEventLoop(self)
        loop.time = lambda: self.now
        return loop

    def _ready(self):
        watched = self.get_map()
        return [
            (watched[fd], selectors.EVENT_READ)
            for fd, queue in self._queues.items()
            if queue.records and fd in watched
        ]

    def _pass_to(self, t):
        while self._coming and self._coming[0].t <= t:
            event = self._coming.popleft()
            for queue in self._queues.values():
                queue.put(event.t, changes_of(event))
        self.now = t

    def _open(self, path, ignored):
        fd = os.open(path, os.O_RDONLY)
        self._queues[fd] = _Queue(self._device, ignored)
        return fd, self._device

    def _read(self, fd, size):
        self.reads += 1
        queue = self._queues[fd]
        if not queue.records:
            raise BlockingIOError
        data, queue.records = b"".join(queue.records), []
        return data


def changes_of(event):
    """Return the report that a USB device sends. The kernel leaves out a step of nothing."""
    if type(event) in (Key, Button):
        return [(e.EV_MSC, e.MSC_SCAN, event.code), (e.EV_KEY, event.code, event.down)]
    if type(event) is Move:
        steps = {e.REL_X: event.dx, e.REL_Y: event.dy}
    else:
        steps = {e.REL_WHEEL: event.dy, e.REL_WHEEL_HI_RES: 120 * event.dy}
    return [(e.EV_REL, code, step) for code, step in steps.items() if step]
