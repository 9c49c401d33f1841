"""A lock that was asked for and not seen may be there, and what is typed may be the password."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..events import App, Event, is_keystroke
from ..groups.context import is_placeholder
from .engine import Engine

# Nobody types this much at a lock screen.
MOST_KEYS = 1000


class UnseenLock:
    """Input is judged meanwhile, since more likely nothing locked and an intruder is here."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._attempts = self._keys = 0

    @contextmanager
    def attempt(self) -> Iterator[None]:
        self._engine.learner.is_shut, self._keys = True, 0
        self._attempts += 1
        try:
            yield
        finally:
            self._attempts -= 1

    def follow(self, event: Event) -> None:
        """Windows do not take the focus under a lock."""
        self._keys += is_keystroke(event)
        has_moved = type(event) is App and not is_placeholder(event.id)
        if not self._attempts and (has_moved or self._keys > MOST_KEYS):
            self.rule_out()

    def rule_out(self) -> None:
        if self._engine.learner.is_shut:
            self._engine.learner.is_shut = False
            self._engine.interrupt()  # The sample under way may hold the password's end.
