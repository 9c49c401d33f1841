"""XInput 2 raw events, from the bytes on the wire: python-xlib takes 200 microseconds over each."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....events import Event, Key
from ...pointer import Pointer

HIERARCHY_CHANGED = 11
KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION = range(13, 18)

_GENERIC_EVENT = 35
# Its code, its further length in words, its kind, the time, the key, the source, the mask's words.
_HEADER = struct.Struct("=B3xIH2xIIHH8x")
_FIXED_POINT = struct.Struct("=iI")
_KEYCODE_OFFSET = 8
_BUTTONS = {1: 0x110, 2: 0x112, 3: 0x111, 8: 0x113, 9: 0x114}
_WHEEL = {4: 1, 5: -1}
# Pixels. No hand moves so far between two reports.
_LONGEST_STEP = 256
# XISelectEvents: its opcodes, its length in words, the window, and two masks of a word each.
_SELECTION = struct.Struct("=BBHIH2xHHIHHI")
_SELECT_EVENTS, _ALL_DEVICES, _MASTER_DEVICES = 46, 0, 1


def selection(opcode: int, root: int, kinds: Iterable[int]) -> bytes:
    """Return the request for these kinds of raw event, and for changes of devices."""
    wanted = (_MASTER_DEVICES, 1, sum(1 << kind for kind in kinds))
    changes = (_ALL_DEVICES, 1, 1 << HIERARCHY_CHANGED)
    return _SELECTION.pack(opcode, _SELECT_EVENTS, _SELECTION.size // 4, root, 2, *wanted, *changes)


class ServerClock:
    """Turns the server's 32-bit milliseconds into Unix time, keeping their exact differences."""

    def __init__(self) -> None:
        self._offset = 0.0

    def unix_time(self, milliseconds: int, now: float) -> float:
        # A wrap, a suspend or a step of the wall clock all show as a large disagreement.
        if abs(self._offset + milliseconds / 1000 - now) > 2:
            self._offset = now - milliseconds / 1000
        return self._offset + milliseconds / 1000


@dataclass
class Device:
    name: str
    # A tablet or a virtual machine's pointer reports where it is, not how far it moved.
    is_absolute: bool
    # By axis, where it last was. Empty while it reports steps.
    last: dict[int, float] = field(default_factory=dict, repr=False)

    def step(self, values: dict[int, float]) -> tuple[float, float]:
        """Return how far a report of these values, by axis, has moved the pointer."""
        if self._are_positions(values):
            steps = {axis: value - self.last.get(axis, value) for axis, value in values.items()}
            self.last |= values
        else:
            steps, self.last = values, {}
        return steps.get(0, 0.0), steps.get(1, 0.0)

    def _are_positions(self, values: dict[int, float]) -> bool:
        """A software KVM or a VNC server sends them from a device that claims to be relative.

        Nothing in the event says so. But no step is very long, and no position is negative.
        """
        if self.is_absolute:
            return True
        is_far = max(values.values(), default=0) > _LONGEST_STEP
        return (is_far or bool(self.last)) and min(values.values(), default=0) >= 0


class RawDecoder:
    """Decodes one connection, on which nothing is selected but raw events and device changes."""

    def __init__(self, devices: Mapping[int, Device], clock: ServerClock) -> None:
        self._devices, self._clock, self._unread = devices, clock, b""
        # Ids are reused, so after a change the names must be asked for again.
        self.devices_changed = False
        self._pointer = Pointer("")

    def decode(self, data: bytes, now: float) -> list[Event]:
        data = self._unread + data
        pointer = self._pointer
        start = 0
        while start + _HEADER.size <= len(data):
            code, words, kind, stamp, detail, source, mask_words = _HEADER.unpack_from(data, start)
            body = start + _HEADER.size
            end = body + 4 * words if code == _GENERIC_EVENT else body
            if end > len(data):
                break
            start = end
            if code != _GENERIC_EVENT:
                continue
            self.devices_changed |= kind == HIERARCHY_CHANGED or source not in self._devices
            if kind == HIERARCHY_CHANGED:
                continue
            device = self._devices.get(source) or Device("", is_absolute=False)
            t = self._clock.unix_time(stamp, now)
            pointer.change_to(device.name)
            if kind == MOTION:
                dx, dy = device.step(_values(data, body, mask_words))
                if dx or dy:
                    pointer.move(t, dx, dy)
            else:
                self._key_or_button(t, kind, detail)
        self._unread = data[start:]
        return pointer.take()

    def _key_or_button(self, t: float, kind: int, detail: int) -> None:
        pointer = self._pointer
        if kind in (KEY_PRESS, KEY_RELEASE):
            pointer.add(Key(t, detail - _KEYCODE_OFFSET, kind == KEY_PRESS, pointer.name))
        elif detail in _BUTTONS:
            pointer.button(t, _BUTTONS[detail], kind == BUTTON_PRESS)
        elif kind == BUTTON_PRESS and detail in _WHEEL:
            pointer.scroll(t, _WHEEL[detail])


def _values(data: bytes, body: int, mask_words: int) -> dict[int, float]:
    """Take x and y as accelerated. A value is present for each bit that is set in the mask."""
    mask = data[body] if mask_words else 0
    offset = body + 4 * mask_words
    values = {}
    for axis in (0, 1):
        if mask >> axis & 1:
            whole, fraction = _FIXED_POINT.unpack_from(data, offset)
            offset += _FIXED_POINT.size
            values[axis] = whole + fraction / 2**32
    return values
