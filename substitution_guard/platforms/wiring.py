"""What the guard hands to a platform and its collectors."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..control.icon import Choice
from ..events import Event
from ..storage.paths import Home
from ..storage.pin_gate import PinGate
from .screen import Screen

Emit = Callable[[Event], object]
# Takes an entry, and whether it follows other text. If so, only its end is checked, and None
# says that this could not be the PIN, and was no try.
CheckPin = Callable[[str, bool], Awaitable[bool | None]]


async def _no_pin(*_: object) -> bool:
    return False


@dataclass(frozen=True)
class Wiring:
    """By default, that of a process which measures nothing and decides nothing."""

    home: Home
    screen: Screen
    emit: Emit = lambda _: None
    check_pin: CheckPin = _no_pin
    # Lock for this reason, unless learning, paused or observing. Returns whether it set about it.
    lock_if_guarding: Callable[[str], bool] = lambda _: False
    # There is a new way to lock; or, with a logout, nothing left to lock.
    lock_if_owed: Callable[[], None] = lambda: None
    session_ended: Callable[[], None] = lambda: None
    # A companion or a tether was here, and now nothing can be told of it.
    lost_sight: Callable[[], None] = lambda: None
    # Notify the owner, with a summary and a body.
    announce: Callable[[str, str], None] = lambda *_: None
    gate: PinGate | None = None
    # Somebody, who may be anybody, has picked this in the icon's menu.
    choose: Callable[[Choice], None] = lambda _: None
    # Whether the group of this name is switched on, and has learnt enough to judge.
    is_mature: Callable[[str], bool] = lambda _: False
