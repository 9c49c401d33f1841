"""Fingers on a touchpad or a touchscreen, as the moves, clicks and scrolls that they stand for."""

import math
from collections import defaultdict
from dataclasses import dataclass

from evdev import ecodes as e

from ...pointer import Pointer
from .evdev_device import Axis, Device
from .evdev_palms import PalmSigns, Typing

# Millimetres.
TAP_SLOP = 2.0
# One finger going this far alone means that the other is only resting.
ALONE_AFTER = 5.0
# No finger goes so far between two reports: the device has taken one for another.
JUMP = 20.0
SCROLL_STEP = 3.0

_TAP_BUTTONS = {1: e.BTN_LEFT, 2: e.BTN_RIGHT, 3: e.BTN_MIDDLE}
_FINGER_COUNTS = {
    e.BTN_TOOL_DOUBLETAP: 2,
    e.BTN_TOOL_TRIPLETAP: 3,
    e.BTN_TOOL_QUADTAP: 4,
    e.BTN_TOOL_QUINTTAP: 5,
}
_PALM = 2


@dataclass(frozen=True)
class _Surface:
    # About as many as the pixels that the pointer would cross.
    units_per_mm: float
    # In millimetres, for a device that gives no resolution.
    usual_width: float
    longest_tap: float


TOUCHPAD = _Surface(units_per_mm=10.0, usual_width=100.0, longest_tap=0.18)
TOUCHSCREEN = _Surface(units_per_mm=5.0, usual_width=300.0, longest_tap=1.0)


class _Contact:
    __slots__ = ("is_stray", "place", "step", "travel", "was_palm")

    def __init__(self) -> None:
        # By axis, in the device's units. Unknown until reported, so that landing is no move.
        self.place: dict[complex, int] = {}
        # In millimetres: in this report, and since the number of fingers last changed.
        self.step = self.travel = 0j
        # A touch is stray until it has once been in the middle of the pad with nobody typing.
        self.is_stray = True
        self.was_palm = False


@dataclass
class _Tap:
    """A touch that may yet turn out to be a tap. Its motion waits until that is known."""

    start: float
    fingers: int
    held_back: list[tuple[float, complex]]


class Touch:
    def __init__(self, device: Device, pointer: Pointer, typing: Typing) -> None:
        self._pointer = pointer
        self._surface = TOUCHSCREEN if device.is_touchscreen else TOUCHPAD
        axes = device.absolute
        self._has_slots = {e.ABS_MT_SLOT, e.ABS_MT_POSITION_X, e.ABS_MT_POSITION_Y} <= axes.keys()
        x, y = (e.ABS_MT_POSITION_X, e.ABS_MT_POSITION_Y) if self._has_slots else (e.ABS_X, e.ABS_Y)
        unstated = max(axes[x].span, 1) / self._surface.usual_width
        # One unit along each axis, in millimetres.
        self._units: dict[int, complex] = {
            x: 1 / (axes[x].resolution or unstated),
            y: 1j / (axes[y].resolution or unstated),
        }
        self._slot = axes.get(e.ABS_MT_SLOT, Axis(0, 0, 0)).value
        # By slot and axis. The kernel sends only changes, so a slot's next contact inherits them.
        self._values: dict[int, dict[int, int]] = defaultdict(dict)
        self._signs = PalmSigns(device, x, y, typing)
        self.reset()

    def reset(self) -> None:
        """Forget the fingers that are down. They count again once they have landed anew."""
        self._contacts: dict[int, _Contact] = {}
        self._counts: set[int] = set()
        self._fingers = 0
        self._tap: _Tap | None = None
        self._scrolled = 0.0

    def axis(self, code: int, value: int) -> None:
        self._values[self._slot][code] = value
        if (unit := self._units.get(code)) is not None:
            if (contact := self._contacts.get(self._slot)) is not None:
                contact.step += unit * (value - contact.place.get(unit, value))
                contact.place[unit] = value
        elif code == e.ABS_MT_SLOT:
            self._slot = value
        elif code == e.ABS_MT_TRACKING_ID and value >= 0:
            self._contacts[self._slot] = _Contact()
        elif code == e.ABS_MT_TRACKING_ID:
            self._contacts.pop(self._slot, None)

    def key(self, code: int, is_down: bool) -> None:
        if code in _FINGER_COUNTS:  # Many pads count more fingers than they can follow.
            (self._counts.add if is_down else self._counts.discard)(_FINGER_COUNTS[code])
        elif code == e.BTN_TOUCH and not is_down:
            self._contacts.clear()
        elif code == e.BTN_TOUCH and not self._has_slots:
            self._contacts[self._slot] = _Contact()

    def report(self, t: float) -> None:
        """Take the end of one report."""
        contacts = [one for slot, one in self._contacts.items() if not self._is_palm(t, slot)]
        palms = len(self._contacts) - len(contacts)
        fingers = max([len(self._contacts), *self._counts]) - palms if contacts else 0
        if fingers != self._fingers:
            self._recount(t, fingers)
        if any(contact.was_palm for contact in contacts):
            self.rule_out_tap()
        for contact in contacts:
            if abs(contact.step) > JUMP:
                contact.step = 0j
            contact.travel += contact.step
        if self._tap is not None and (
            t - self._tap.start > self._surface.longest_tap
            or any(abs(contact.travel) > TAP_SLOP for contact in contacts)
        ):
            self.rule_out_tap()
        if contacts:
            self._follow(t, contacts)
        for contact in self._contacts.values():
            contact.step = 0j

    def rule_out_tap(self) -> None:
        tap, self._tap = self._tap, None
        if tap is not None and tap.fingers == 1:
            for t, step in tap.held_back:
                self._move(t, step)

    def _is_palm(self, t: float, slot: int) -> bool:
        contact, values, signs = self._contacts[slot], self._values[slot], self._signs
        contact.is_stray = contact.is_stray and signs.is_stray(t, values)
        is_labelled = values.get(e.ABS_MT_TOOL_TYPE) == _PALM
        if is_palm := is_labelled or contact.is_stray or signs.is_too_big(values):
            if not contact.was_palm:  # It may have landed lightly, and begun a tap.
                self._tap = None
            contact.was_palm = True
        return is_palm

    def _recount(self, t: float, fingers: int) -> None:
        tap = self._tap
        if not self._fingers and not self._pointer.held:
            self._tap = _Tap(t, fingers, [])
        elif tap is not None and fingers:
            tap.fingers = max(tap.fingers, fingers)
        elif tap is not None and t - tap.start <= self._surface.longest_tap:
            self._tap = None
            if tap.fingers in _TAP_BUTTONS:
                self._pointer.button(tap.start, _TAP_BUTTONS[tap.fingers], True)
                self._pointer.button(t, _TAP_BUTTONS[tap.fingers], False)
        self._fingers, self._scrolled = fingers, 0.0
        for contact in self._contacts.values():
            contact.step = contact.travel = 0j

    def _follow(self, t: float, contacts: list[_Contact]) -> None:
        leader = max(contacts, key=lambda contact: abs(contact.travel))
        if self._fingers == 1 or self._pointer.held:
            self._move(t, leader.step)
        elif self._fingers > 2:
            return  # A gesture of the desktop's.
        elif all(abs(contact.travel) > TAP_SLOP for contact in contacts):
            self._scrolled -= sum(contact.step.imag for contact in contacts) / len(contacts)
            if steps := math.trunc(self._scrolled / SCROLL_STEP):
                self._scrolled -= steps * SCROLL_STEP
                self._pointer.scroll(t, steps)
        elif abs(leader.travel) > ALONE_AFTER:
            self._move(t, leader.step)

    def _move(self, t: float, step: complex) -> None:
        if step and self._tap is not None:
            self._tap.held_back.append((t, step))
        elif step:
            step *= self._surface.units_per_mm
            self._pointer.move(t, step.real, step.imag)
