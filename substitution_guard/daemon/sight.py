"""Whether any input reaches the guard. A blind one guards nothing, and must say so."""

import asyncio
from collections.abc import Callable

from ..events import Hands
from ..platforms.supervisor import Supervisor
from ..storage.journal import Note
from .recorder import Recorder

# Collectors start, and keyboards are replugged, in less than this.
BLINKS_FOR = 5.0


class Sight:
    def __init__(
        self, recorder: Recorder, on_blind: Callable[[], None], on_change: Callable[[], None]
    ) -> None:
        self._recorder, self._on_blind, self._on_change = recorder, on_blind, on_change
        self.supervisor = Supervisor(self.review)
        # Connected sensors that have sent input.
        self._sensors = 0
        # Off where input comes and goes in ordinary use.
        self.tells = True
        self._timer: asyncio.TimerHandle | None = None
        self._spell: Note | None = None

    @property
    def is_blind(self) -> bool:
        kinds = self.supervisor.emitted()
        return not (self._sensors or any(issubclass(kind, Hands) for kind in kinds))

    @property
    def stays_blind(self) -> bool:
        return self._spell is not None

    def count_sensor(self, change: int) -> None:
        self._sensors += change
        self.review()

    def review(self) -> None:
        if self.is_blind and self.tells:
            self._timer = self._timer or asyncio.get_running_loop().call_later(
                BLINKS_FOR, self._tell
            )
            return
        if self._timer is not None:
            self._timer.cancel()
        ended, self._timer, self._spell = self._spell, None, None
        if ended is not None:
            self._recorder.end_note(ended)
            self._on_change()

    def _tell(self) -> None:
        self._spell = self._recorder.note("blind")
        self._on_blind()
        self._on_change()
