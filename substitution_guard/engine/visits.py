"""Use of the machine by somebody who was never recognised. No screen lock can tell of that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..events import Button, Event, Key, Tap, Touch
from .belief import SHORTEST_PAUSE

MOST_APPS, LONGEST_NAME = 8, 80
# Owners press a few keys and go away again some sixty times a week. So that under one of those is
# told, a visit must say this much against them. Or it must say less than that for them, be this
# much use, and have an absence after it.
SUSPICIOUS, SUBSTANTIAL = 1.0, 30
# In keys or steps of the wheel.
A_CLICK = 6


@dataclass
class Visit:
    # By the events' clock.
    began: float
    ended: float
    keys: int = 0
    clicks: int = 0
    uses: int = 0
    apps: list[str] = field(default_factory=list)
    # The evidence that it was somebody trusted, as a log ratio.
    support: float = 0.0
    is_refused: bool = False

    def is_worth_telling(self, has_left: bool) -> bool:
        is_unknown = has_left and self.uses >= SUBSTANTIAL and self.support < SUSPICIOUS
        return self.is_refused or self.support <= -SUSPICIOUS or is_unknown

    def counts(self) -> dict[str, Any]:
        """Return what is stored and told of it."""
        return {
            "seconds": round(self.ended - self.began),
            # Not so exactly as to give the length of a password.
            "keys": -(-self.keys // 5) * 5,
            "clicks": self.clicks,
            "apps": [app[:LONGEST_NAME] for app in self.apps],
        }

    def note_app(self, app: str | None) -> None:
        if app and app not in self.apps and len(self.apps) < MOST_APPS:
            self.apps.append(app)

    def extend(self, later: "Visit") -> "Visit":
        self.ended, self.support = later.ended, self.support + later.support
        self.keys, self.clicks = self.keys + later.keys, self.clicks + later.clicks
        self.uses += later.uses
        for app in later.apps:
            self.note_app(app)
        return self


class Visits:
    """A visit is made of turns at the controls, with short pauses between."""

    def __init__(self) -> None:
        self.on_visit: Callable[[Visit], None] = lambda _: None
        self._earlier: Visit | None = None
        self._turn: Visit | None = None

    def use(self, event: Event, app: str | None) -> None:
        """Somebody who is not verified has used the controls."""
        turn = self._turn = self._turn or Visit(event.t, event.t)
        turn.ended = event.t
        turn.keys += type(event) in (Key, Tap)
        turn.clicks += (is_click := type(event) in (Button, Touch))
        turn.uses += A_CLICK if is_click else 1
        turn.note_app(app)

    def focus(self, t: float, app: str | None) -> None:
        """In a pause the focus moves by itself, or with the pointer of whoever comes next."""
        if self._turn and t - self._turn.ended <= SHORTEST_PAUSE:
            self._turn.note_app(app)

    def hear(self, support: float) -> None:
        if self._turn:
            self._turn.support += support

    def pause(self) -> None:
        """Whoever is recognised after this does not speak for what came before."""
        if turn := self._turn:
            self._earlier, self._turn = self._earlier.extend(turn) if self._earlier else turn, None

    def recognised(self) -> None:
        self._turn = None
        self.end(has_left=False)

    def end(self, has_left: bool = True, is_refused: bool = False) -> None:
        self.pause()
        visit, self._earlier = self._earlier, None
        if visit is not None:
            visit.is_refused = is_refused
            if visit.is_worth_telling(has_left):
                self.on_visit(visit)
