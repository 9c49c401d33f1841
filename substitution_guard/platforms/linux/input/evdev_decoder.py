"""The bytes of an input node → events. Pure: no clock and no I/O.

A node's keys and its pointer are read apart, each with its own queue in the kernel. A full queue
is emptied, and marked with SYN_DROPPED.
"""

import math
import struct
from collections import deque

from evdev import ecodes as e

from ....events import Event, Key, Loss, Move
from ...collector import POINTER_REST
from ...pointer import Pointer
from .evdev_device import Device
from .evdev_palms import Typing
from .evdev_touch import Touch

# The kernel's input_event: seconds, microseconds, type, code and value.
RECORD = struct.Struct("LLHHi")
_PRESS, _REPEAT = 1, 2
_HI_RES_STEP = 120
# A virtual machine's pointer gives its place on a screen of unknown size, taken to be this.
_SCREEN = {e.ABS_X: 1920, e.ABS_Y: 1080}

# Two thirds of the 42 that a mouse's queue holds.
_REPORTS_A_REST = 28
# Seconds: between the reports of the quickest mouse, and by which the loop rounds a timer up.
_SHORTEST_GAP, _TIMER_SLACK = 1 / 8000, 0.001


class KeyDecoder:
    ignores = (e.EV_MSC, e.EV_REL, e.EV_ABS)

    def __init__(self, device: Device, typing: Typing | None = None) -> None:
        self.name, self._typing = device.name, typing or Typing()

    def rest(self) -> float:
        return 0.0

    def loss(self, t: float) -> Loss:
        return Loss(t, Key, self.name)

    def decode(self, data: bytes) -> list[Event]:
        events: list[Event] = []
        for seconds, micros, kind, code, value in RECORD.iter_unpack(data):
            if kind == e.EV_KEY and code < e.BTN_MISC and value != _REPEAT:
                events.append(Key(t := seconds + micros / 1e6, code, value == _PRESS, self.name))
                if value == _PRESS:
                    self._typing.pressed(t, code)
            elif kind == e.EV_SYN and code == e.SYN_DROPPED:
                events.append(self.loss(seconds + micros / 1e6))
        return events


class PointerDecoder:
    ignores = (e.EV_MSC,)

    def __init__(self, device: Device, typing: Typing | None = None) -> None:
        self.name = device.name
        self._device = device
        self._pointer = Pointer(device.name)
        self._touch = Touch(device, self._pointer, typing or Typing()) if device.is_touch else None
        # A wheel that reports in both resolutions would otherwise count twice.
        self._wheel, self._per_step = e.REL_WHEEL, 1
        if e.REL_WHEEL not in device.relative:
            self._wheel, self._per_step = e.REL_WHEEL_HI_RES, _HI_RES_STEP
        self._dx = self._dy = 0.0
        self._place: dict[int, int] = {}
        # Buttons and wheel steps, which follow their report's motion.
        self._later: list[tuple[int, int, int]] = []
        self._is_skipping = False
        # The latest gaps between reports that came as quickly as the device can send them.
        self._gaps = deque([0.0] * 16, maxlen=16)
        self._reported_at = -math.inf

    def rest(self) -> float:
        """Return how long the queue may go unread, however suddenly the hand speeds up.

        A device counts as the quickest there is until it has shown its own rate.
        """
        gap = max(min(self._gaps), _SHORTEST_GAP)
        return min(_REPORTS_A_REST * gap - _TIMER_SLACK, POINTER_REST)

    def loss(self, t: float) -> Loss:
        return Loss(t, Move, self._pointer.name)

    def decode(self, data: bytes) -> list[Event]:
        for seconds, micros, kind, code, value in RECORD.iter_unpack(data):
            if kind != e.EV_SYN:
                if not self._is_skipping:
                    self._gather(kind, code, value)
            elif code == e.SYN_REPORT:
                self._is_skipping = False
                self._report(seconds + micros / 1e6)
            elif code == e.SYN_DROPPED:
                self._lose(seconds + micros / 1e6)
        return self._pointer.take()

    def _lose(self, t: float) -> None:
        """Forget whatever the lost reports might have changed, and skip the broken one."""
        self._is_skipping = True
        self._dx = self._dy = 0.0
        self._place.clear()
        self._later.clear()
        self._pointer.held.clear()
        if self._touch is not None:
            self._touch.reset()
        self._pointer.add(self.loss(t))

    def _gather(self, kind: int, code: int, value: int) -> None:
        if kind == e.EV_REL:
            if code == e.REL_X:
                self._dx += value
            elif code == e.REL_Y:
                self._dy += value
            elif code == self._wheel:
                self._later.append((kind, code, value))
        elif kind == e.EV_ABS:
            self._gather_place(code, value)
        elif kind == e.EV_KEY and value != _REPEAT:
            if e.BTN_LEFT <= code <= e.BTN_TASK:
                self._later.append((kind, code, value))
            elif self._touch is not None:
                self._touch.key(code, value == _PRESS)

    def _gather_place(self, code: int, value: int) -> None:
        if self._touch is not None:
            self._touch.axis(code, value)
        elif code in _SCREEN and code in self._device.absolute:
            moved, self._place[code] = value - self._place.get(code, value), value
            pixels = moved * _SCREEN[code] / max(self._device.absolute[code].span, 1)
            if code == e.ABS_X:
                self._dx += pixels
            else:
                self._dy += pixels

    def _report(self, t: float) -> None:
        # A slow hand makes a mouse skip reports. Steps longer than one show that it skips none.
        if self._touch is not None or abs(self._dx) > 1 or abs(self._dy) > 1:
            self._gaps.append(t - self._reported_at)
        self._reported_at = t
        if self._touch is not None:
            if self._later:
                self._touch.rule_out_tap()
            self._touch.report(t)
        elif self._dx or self._dy:
            self._pointer.move(t, self._dx, self._dy)
            self._dx = self._dy = 0.0
        while self._later:
            kind, code, value = self._later.pop(0)
            if kind == e.EV_REL:
                self._pointer.scroll(t, value / self._per_step)
                continue
            if self._touch is not None:
                self._touch.rule_out_tap()  # The finger may have landed in this very report.
            self._pointer.button(t, code, value == _PRESS)
