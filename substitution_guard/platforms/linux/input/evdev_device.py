"""What an input node says of itself, and what the guard makes of that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evdev import ecodes as e

_LETTERS = frozenset(e.ecodes[f"KEY_{letter}"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")


class Axis(NamedTuple):
    value: int
    span: int
    # Units to the millimetre, or 0 if the device does not say.
    resolution: int
    lowest: int = 0

    def at(self, share: float) -> float:
        """Return the value that lies this share of the way along it."""
        return self.lowest + share * self.span


@dataclass(frozen=True)
class Device:
    name: str
    # Bus, vendor and product.
    model: tuple[int, int, int] = (0, 0, 0)
    keys: frozenset[int] = frozenset()
    relative: frozenset[int] = frozenset()
    absolute: Mapping[int, Axis] = field(default_factory=dict)
    properties: frozenset[int] = frozenset()

    @property
    def is_keyboard(self) -> bool:
        """Power buttons, lids and media controls have keys too, but no letters."""
        return not _LETTERS.isdisjoint(self.keys)

    @property
    def is_touch(self) -> bool:
        has_place = e.ABS_X in self.absolute and e.ABS_Y in self.absolute
        is_other = e.BTN_TOOL_PEN in self.keys or e.REL_X in self.relative
        return has_place and e.BTN_TOUCH in self.keys and not is_other

    @property
    def is_touchscreen(self) -> bool:
        is_direct = e.INPUT_PROP_DIRECT in self.properties
        return self.is_touch and (is_direct or e.BTN_TOOL_FINGER not in self.keys)

    @property
    def is_mouse(self) -> bool:
        """Trackballs, pointing sticks and a virtual machine's absolute pointer count too."""
        moves = e.REL_X in self.relative or (
            e.ABS_X in self.absolute and e.BTN_TOOL_PEN not in self.keys
        )
        return moves and e.BTN_LEFT in self.keys and not self.is_touch

    @property
    def is_pointer(self) -> bool:
        return self.is_mouse or self.is_touch


def stable_name(device: Device, present: Iterable[Device]) -> str:
    """Return the kernel's name, as X11 does, but the same one for all nodes of a keyboard.

    The kernel names a keyboard's further nodes by adding words to the name of its first.
    """
    names = [
        other.name
        for other in present
        if other.is_keyboard
        and other.model == device.model
        and device.name.startswith(f"{other.name} ")
    ]
    return min(names, key=len, default=device.name)
