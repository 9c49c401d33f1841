"""From `getevent`'s lines to contacts, and from contacts to events. Pure.

A contact holds steps, never a position, and nothing tells how far it lay from the one before.
"""

import re
from dataclasses import dataclass, field, replace

from ....events import Button, Event, Move, Tap, Touch

DEVICES = "getevent -lp"
DEVICE = "touchscreen"
BTN_TOUCH = 330

# Steps are scaled to a screen of this size, in which a unit is about Android's dp.
WIDTH, HEIGHT = 400, 860
# A finger that strays further is swiping. One that is typing slides more than one that taps.
TAP_SLOP, KEY_SLOP = 8, 24
LONGEST_KEY = 0.5
LONGEST_CONTACT = 4.0
# Two devices that report a landing this close together are reporting one finger.
MIRRORED_WITHIN = 0.03

_LINE = re.compile(r"\[\s*(\d+\.\d+)\] (?:\S+: )?\w+ +(\w+) +([0-9a-f]{8})\b")
_X, _Y = "ABS_MT_POSITION_X", "ABS_MT_POSITION_Y"


@dataclass(frozen=True)
class Touchscreen:
    node: str
    # What one of its units is worth, along each axis.
    scales: dict[str, complex]
    # Its height over its width.
    shape: float

    @property
    def command(self) -> str:
        """One device is named, so that no hardware keyboard's keys are ever printed."""
        return f"getevent -lt {self.node}"


@dataclass(repr=False)
class Contact:
    screen: Touchscreen
    start: float
    end: float = 0.0
    steps: list[tuple[float, complex]] = field(default_factory=list)
    is_alone: bool = True

    @property
    def reach(self) -> float:
        """How far it got from where it landed."""
        place, furthest = 0j, 0.0
        for _, step in self.steps:
            place += step
            furthest = max(furthest, abs(place))
        return furthest


def find_touchscreens(listing: str) -> list[Touchscreen]:
    """Return every candidate, since some never speak. Only protocol B is read: it has slots."""
    found = []
    for part in listing.split("add device ")[1:]:
        node = re.match(r"\d+: (/dev/input/event\d+)", part)
        ranges = re.findall(rf"({_X}|{_Y}) *: value -?\d+, min (-?\d+), max (-?\d+)", part)
        spans = {axis: int(most) - int(least) for axis, least, most in ranges}
        is_direct = "INPUT_PROP_DIRECT" in part and "ABS_MT_SLOT" in part
        if node and is_direct and spans.get(_X, 0) > 0 and spans.get(_Y, 0) > 0:
            scales = {_X: WIDTH / spans[_X], _Y: 1j * HEIGHT / spans[_Y]}
            # Equal ranges are not pixels, and say nothing of the shape.
            shape = HEIGHT / WIDTH if spans[_X] == spans[_Y] else spans[_Y] / spans[_X]
            found.append(Touchscreen(node[1], scales, shape))
    return found


class Fingers:
    """Follows the slots. A finger's position is held only while it is down."""

    def __init__(self, screen: Touchscreen) -> None:
        self._screen, self._scales = screen, screen.scales
        self._slot = 0
        self._frame: dict[int, dict[str, int]] = {}
        self._down: dict[int, tuple[Contact, dict[str, int]]] = {}
        self._lifted: list[Contact] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._down or self._lifted)

    def push(self, line: str) -> None:
        if (found := _LINE.match(line)) is None:
            return
        t, code, value = float(found[1]), found[2], int(found[3], 16)
        value -= (value >> 31) << 32
        if code == "ABS_MT_SLOT":
            self._slot = value
        elif code in (_X, _Y, "ABS_MT_TRACKING_ID"):
            self._frame.setdefault(self._slot, {})[code] = value
        elif code == "SYN_DROPPED":
            self._frame.clear()
            self.forget()
        elif code == "SYN_REPORT":
            for slot, changes in self._frame.items():
                self._commit(t, slot, changes)
            self._frame.clear()

    def take_lifted(self) -> list[Contact]:
        lifted, self._lifted = self._lifted, []
        return lifted

    def forget(self) -> None:
        """Drop every contact. A finger that is down is ignored until it lifts."""
        self._down.clear()
        self._lifted.clear()

    def _commit(self, t: float, slot: int, changes: dict[str, int]) -> None:
        if (tracking := changes.pop("ABS_MT_TRACKING_ID", None)) is not None:
            if slot in self._down:
                contact, _ = self._down.pop(slot)
                contact.end = t
                self._lifted.append(contact)
            if tracking >= 0:
                for other, _ in self._down.values():
                    other.is_alone = False
                self._down[slot] = Contact(self._screen, t, is_alone=not self._down), changes
        elif slot in self._down:
            contact, axes = self._down[slot]
            step = sum((at - axes.get(a, at)) * self._scales[a] for a, at in changes.items())
            axes |= changes
            contact.steps.append((t, step))
            if t - contact.start > LONGEST_CONTACT:
                del self._down[slot]


def each_once(contacts: list[Contact]) -> list[Contact]:
    """Put them in order, less those that a second device has repeated."""
    kept: list[Contact] = []
    for contact in sorted(contacts, key=lambda one: one.end):
        if not any(
            other.screen is not contact.screen
            and abs(other.start - contact.start) < MIRRORED_WITHIN
            for other in kept[-4:]
        ):
            kept.append(contact)
    return kept


def as_keystroke(contact: Contact, epoch: float) -> list[Event]:
    """A soft keyboard commits as the finger lifts. `epoch` is the Unix time of getevent's zero."""
    is_key = contact.reach < KEY_SLOP and contact.end - contact.start < LONGEST_KEY
    return [Tap(epoch + contact.end, DEVICE)] if is_key else []


def as_touch(contact: Contact, epoch: float) -> list[Event]:
    """Steps become thousandths of the shorter side. A finger of a pinch is no stroke."""
    if not contact.is_alone:
        return []
    shape = contact.screen.shape
    across, down = 1000 * max(1, 1 / shape) / WIDTH, 1000 * max(1, shape) / HEIGHT
    return [
        Touch(epoch + contact.start, "down", device=DEVICE),
        *(
            Touch(epoch + t, "move", step.real * across, step.imag * down, DEVICE)
            for t, step in contact.steps
        ),
        Touch(epoch + contact.end, "up", device=DEVICE),
    ]


def upright(event: Event, quarter_turns: int) -> Event:
    """The panel reports along its own axes, however the phone is held."""
    if not isinstance(event, Touch | Move):
        return event
    step = complex(event.dx, event.dy) * (-1j) ** quarter_turns
    return replace(event, dx=step.real, dy=step.imag)


def as_pointing(contact: Contact, epoch: float) -> list[Event]:
    """For a `pointer` model that was learnt from touches: a tap is a click, a swipe a movement."""
    if not contact.is_alone:
        return []
    start, end = epoch + contact.start, epoch + contact.end
    moves = [Move(epoch + t, step.real, step.imag, DEVICE) for t, step in contact.steps]
    if contact.reach < TAP_SLOP:
        return [
            Button(start, BTN_TOUCH, True, DEVICE),
            *moves,
            Button(end, BTN_TOUCH, False, DEVICE),
        ]
    # A report from no device ends the stroke, which would else run on into the next contact.
    return [*moves, Move(end, 0, 0)]
