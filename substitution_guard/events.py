"""Events: the one form in which behaviour enters the engine.

`t` is Unix seconds, `device` is "" when unknown, and `tz` is seconds east of UTC. Fields that the
guard promises never to log are left out of `repr`, so that no traceback can show them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

Taker = TypeVar("Taker")

# A key that has been down this long without repeating has lost its release.
LOST_AFTER = 1.5
# A sighting of the surroundings that follows another this closely adds nothing.
SHORTEST_GAP = 120.0


@dataclass(slots=True)
class Event:
    """Each kind but `Loss` has one of three roles, which is all that the engine asks of it."""

    t: float


@dataclass(slots=True)
class Hands(Event):
    """Somebody works the controls."""


@dataclass(slots=True)
class Activity(Event):
    """What they do with them."""


@dataclass(slots=True)
class Ambient(Event):
    """What is sensed whether or not anybody is there."""


@dataclass(slots=True)
class Key(Hands):
    """A Linux `KEY_*` number goes down or up. 240 is an unknown key."""

    code: int = field(repr=False)
    down: bool
    device: str = ""


@dataclass(slots=True)
class Tap(Hands):
    """A keystroke of which only the time is known."""

    device: str = ""


@dataclass(slots=True)
class Move(Hands):
    """Relative pointer motion."""

    dx: float
    dy: float
    device: str = ""


@dataclass(slots=True)
class Button(Hands):
    """A Linux `BTN_*` number goes down or up."""

    code: int
    down: bool
    device: str = ""


@dataclass(slots=True)
class Scroll(Hands):
    """Steps of the wheel, up being positive."""

    dy: float
    device: str = ""


@dataclass(slots=True)
class Touch(Hands):
    """One finger goes `down`, makes a `move` or goes `up`.

    Only a move has a step, which is in thousandths of the screen's shorter side, y downward.
    """

    phase: str
    dx: float = 0.0
    dy: float = 0.0
    device: str = ""


@dataclass(slots=True)
class App(Activity):
    """An application took the focus."""

    id: str
    tz: int = 0


@dataclass(slots=True)
class Command(Activity):
    """A shell ran a program."""

    name: str = field(repr=False)
    tz: int = 0


@dataclass(slots=True)
class Location(Ambient):
    """A position in degrees, and its accuracy in metres."""

    lat: float = field(repr=False)
    lon: float = field(repr=False)
    accuracy: float
    tz: int = 0


@dataclass(slots=True)
class Wifi(Ambient):
    """The access points in view, by opaque names, strongest first."""

    ids: tuple[str, ...] = field(repr=False)
    tz: int = 0


@dataclass(slots=True)
class Cell(Ambient):
    """The cells in view, strongest first."""

    ids: tuple[str, ...] = field(repr=False)
    tz: int = 0


@dataclass(slots=True)
class Motion(Ambient):
    """Acceleration with gravity, in m/s² on Android's axes, about 15 times a second."""

    x: float
    y: float
    z: float


@dataclass(slots=True)
class Companion(Ambient):
    """Something that the owner carries or plugs in has come (`near`) or gone."""

    id: str = field(repr=False)
    near: bool


@dataclass(slots=True)
class Loss(Event):
    """Some of a device's input never came. No trace holds one."""

    # `Key`, or `Move` for all that a pointer sends.
    kind: type[Hands]
    device: str = ""


def is_keystroke(event: Event) -> bool:
    return type(event) is Tap or (type(event) is Key and event.down)


def as_taps(events: Iterable[Event]) -> list[Event]:
    return [Tap(event.t) for event in events if is_keystroke(event)]


def by_kind(takers: Iterable[tuple[Iterable[type], Taker]]) -> dict[type, list[Taker]]:
    """Given the kinds that each one wants, return all those that want each kind."""
    routes: dict[type, list[Taker]] = {}
    for kinds, taker in takers:
        for kind in kinds:
            routes.setdefault(kind, []).append(taker)
    return routes
