"""The bytes of one input node → events. Pure: no clock and no I/O."""

import struct

from evdev import ecodes as e

from ....events import Event, Key, Tap
from .evdev_device import Device
from .evdev_touch import Touch
from .pointer import Pointer

# The kernel's input_event: seconds, microseconds, type, code and value.
RECORD = struct.Struct("LLHHi")
_PRESS, _REPEAT = 1, 2
_HI_RES_STEP = 120
# A virtual machine's pointer gives its place on a screen of unknown size, taken to be this.
_SCREEN = {e.ABS_X: 1920, e.ABS_Y: 1080}


def key_presses(data: bytes, offset: float) -> list[Tap]:
    """Return when keys went down, and nothing else. This is all that is read under a lock."""
    return [
        Tap(seconds + micros / 1e6 + offset)
        for seconds, micros, kind, code, value in RECORD.iter_unpack(data)
        if kind == e.EV_KEY and value == _PRESS and code < e.BTN_MISC
    ]


class Decoder:
    def __init__(self, device: Device, wants_pointer: bool) -> None:
        self.name = device.name
        self._device = device
        self._has_keys = device.is_keyboard
        self._has_pointer = wants_pointer and device.is_pointer
        self._out: list[Event] = []
        self._pointer = Pointer(device.name, self._out)
        self._touch = Touch(device, self._pointer) if wants_pointer and device.is_touch else None
        # A wheel that reports in both resolutions would otherwise count twice.
        self._wheel, self._per_step = e.REL_WHEEL, 1
        if e.REL_WHEEL not in device.relative:
            self._wheel, self._per_step = e.REL_WHEEL_HI_RES, _HI_RES_STEP
        self._is_skipping = False
        self.reset()

    def reset(self) -> None:
        """Events were missed, so forget whatever they might have changed."""
        self._dx = self._dy = 0.0
        self._place: dict[int, int] = {}
        # Buttons and wheel steps, which follow their report's motion.
        self._later: list[tuple[int, int, int]] = []
        self._pointer.flush()
        self._pointer.held.clear()
        self._out.clear()
        if self._touch is not None:
            self._touch.reset()

    def decode(self, data: bytes, offset: float) -> tuple[bool, list[Event]]:
        """Return whether events were lost, and those since. `offset` is added to their times."""
        has_lost = False
        for seconds, micros, kind, code, value in RECORD.iter_unpack(data):
            if kind == e.EV_SYN and code == e.SYN_DROPPED:
                has_lost = self._is_skipping = True
                self.reset()
            elif self._is_skipping:
                self._is_skipping = (kind, code) != (e.EV_SYN, e.SYN_REPORT)
            elif kind == e.EV_KEY and code < e.BTN_MISC:
                if self._has_keys and value != _REPEAT:
                    self._pointer.flush()
                    t = seconds + micros / 1e6 + offset
                    self._out.append(Key(t, code, value == _PRESS, self.name))
            elif not self._has_pointer:
                continue
            elif kind == e.EV_SYN and code == e.SYN_REPORT:
                self._report(seconds + micros / 1e6 + offset)
            else:
                self._gather(kind, code, value)
        self._pointer.flush()
        events = self._out.copy()
        self._out.clear()
        return has_lost, events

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
