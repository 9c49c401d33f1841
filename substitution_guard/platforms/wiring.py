"""What the guard hands to a platform and its collectors."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..events import Event
from ..storage.paths import Home
from .screen import Screen

Emit = Callable[[Event], object]
CheckPin = Callable[[str], Awaitable[bool]]


@dataclass(frozen=True)
class Wiring:
    home: Home
    screen: Screen
    emit: Emit
    # Events were missed, so whatever is half measured must be forgotten.
    interrupt: Callable[[], None]
    check_pin: CheckPin
    # Lock for this reason, unless learning, paused or observing. Returns whether it set about it.
    lock_if_guarding: Callable[[str], bool]
