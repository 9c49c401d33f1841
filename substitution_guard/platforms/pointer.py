"""One device's pointer events, with rapid motion merged so that a gaming mouse costs little."""

import math

from ..events import Button, Event, Move, Scroll

# Just under the 8 ms of an ordinary mouse, whose reports therefore pass as they are.
MERGE_WITHIN = 0.0075


class Pointer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._out: list[Event] = []
        self.held: set[int] = set()
        self._dx = self._dy = 0.0
        self._moved_at = self._sent_at = -math.inf

    def change_to(self, name: str) -> None:
        """For a source that carries several devices."""
        if name != self.name:
            self.flush()
            self.name = name

    def move(self, t: float, dx: float, dy: float) -> None:
        if t - self._moved_at >= MERGE_WITHIN:
            self.flush()  # What came before a rest keeps its own time.
        self._dx += dx
        self._dy += dy
        self._moved_at = t
        if t - self._sent_at >= MERGE_WITHIN:
            self.flush()

    def button(self, t: float, code: int, is_down: bool) -> None:
        (self.held.add if is_down else self.held.discard)(code)
        self.add(Button(t, code, is_down, self.name))

    def scroll(self, t: float, steps: float) -> None:
        self.add(Scroll(t, steps, self.name))

    def add(self, event: Event) -> None:
        self.flush()
        self._out.append(event)

    def take(self) -> list[Event]:
        """Return the events since it was last asked."""
        self.flush()
        events, self._out = self._out, []
        return events

    def flush(self) -> None:
        if self._dx or self._dy:
            self._out.append(Move(self._moved_at, self._dx, self._dy, self.name))
            self._dx = self._dy = 0.0
            self._sent_at = self._moved_at
