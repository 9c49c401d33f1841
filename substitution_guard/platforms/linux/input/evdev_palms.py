"""Telling a palm on a touchpad from a finger, by the signs that libinput goes by.

The desktop ignores a palm, so it is no part of how anybody points.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from evdev import ecodes as e

from .evdev_device import Device

# Seconds after a key in which a touch is taken for the typing hand.
TYPING_LASTS = 0.5
# Shares of the pad's width and height, and of the range of its pressure.
SIDE_EDGE, TOP_EDGE, HEAVIEST_FINGER = 0.08, 0.05, 0.5
# Millimetres.
WIDEST_FINGER = 25.0

# These are held for a click, as when one opens a link in a new tab.
_MODIFIERS = frozenset(
    e.ecodes[f"KEY_{side}{name}"]
    for side in ("LEFT", "RIGHT")
    for name in ("CTRL", "SHIFT", "ALT", "META")
)


@dataclass
class Typing:
    """When a key last went down. The keyboards' decoders share one with the touchpads'."""

    at: float = -math.inf

    def pressed(self, t: float, code: int) -> None:
        if code not in _MODIFIERS:
            self.at = t


class PalmSigns:
    """Its methods take a contact's latest values, by axis. A touchscreen shows none of these."""

    def __init__(self, device: Device, x: int, y: int, typing: Typing) -> None:
        self._typing = Typing() if device.is_touchscreen else typing
        # By axis: the values that a finger has, and those at which it lands.
        self._finger: dict[int, tuple[float, float]] = {}
        self._middle: dict[int, tuple[float, float]] = {}
        if device.is_touchscreen:
            return
        axes = device.absolute
        self._middle[x] = axes[x].at(SIDE_EDGE), axes[x].at(1 - SIDE_EDGE)
        self._middle[y] = axes[y].at(TOP_EDGE), math.inf
        code = e.ABS_MT_PRESSURE if x == e.ABS_MT_POSITION_X else e.ABS_PRESSURE
        # A pressure with a resolution is a force, which says nothing of the contact's size.
        if (pressure := axes.get(code)) and pressure.span and not pressure.resolution:
            self._finger[code] = -math.inf, pressure.at(HEAVIEST_FINGER)
        if (size := axes.get(e.ABS_MT_TOUCH_MAJOR)) and size.resolution:
            self._finger[e.ABS_MT_TOUCH_MAJOR] = -math.inf, WIDEST_FINGER * size.resolution

    def is_too_big(self, values: Mapping[int, int]) -> bool:
        return _is_outside(values, self._finger)

    def is_stray(self, t: float, values: Mapping[int, int]) -> bool:
        """Whether it is where or when a palm would land."""
        # Keys are read before the pointer, so the last one may be later than this report.
        return abs(t - self._typing.at) < TYPING_LASTS or _is_outside(values, self._middle)


def _is_outside(values: Mapping[int, int], ranges: Mapping[int, tuple[float, float]]) -> bool:
    return any(not low <= values.get(code, low) <= high for code, (low, high) in ranges.items())
