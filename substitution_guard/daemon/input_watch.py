"""Whether any input reaches the guard. A blind one guards nothing, and must say so."""

import asyncio
from collections.abc import Callable

from ..events import Hands
from ..platforms.base import Platform
from ..platforms.supervisor import Supervisor
from ..storage.journal import Note
from .recorder import Recorder

# Collectors start, and keyboards are replugged, in less than this.
BLINKS_FOR = 5.0
BLIND = "No keys or pointer reach it, so nobody is being judged. For the fix: guardctl doctor"


class InputWatch:
    def __init__(self, platform: Platform, recorder: Recorder) -> None:
        self._platform, self._recorder = platform, recorder
        self.supervisor = Supervisor(self.review)
        self.on_change: Callable[[], None] = lambda: None
        # Connected sensors that have sent input.
        self._sensors = 0
        self._timer: asyncio.TimerHandle | None = None
        self._noted: Note | None = None

    @property
    def is_blind(self) -> bool:
        kinds = self.supervisor.emitted()
        return not (self._sensors or any(issubclass(kind, Hands) for kind in kinds))

    @property
    def stays_blind(self) -> bool:
        return self._noted is not None

    def count_sensor(self, change: int) -> None:
        self._sensors += change
        self.review()

    def review(self) -> None:
        if self.is_blind and self._platform.always_has_input:
            loop = asyncio.get_running_loop()
            self._timer = self._timer or loop.call_later(BLINKS_FOR, self._tell)
            return
        if self._timer is not None:
            self._timer.cancel()
        ended, self._timer, self._noted = self._noted, None, None
        if ended is not None:
            self._recorder.end_note(ended)
            self.on_change()

    def _tell(self) -> None:
        self._noted = self._recorder.note("blind")
        self._platform.announce("The guard is blind", BLIND, is_urgent=True)
        self.on_change()
