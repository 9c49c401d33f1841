"""Tells the log, the journal and the owner of each change of state."""

import asyncio
from functools import cache

from ..engine.policy import State
from ..engine.recogniser import News
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..storage.journal import Note
from .guard import GUEST, Guard, Paused
from .recorder import Recorder

NOW_GUARDING = "It has learnt enough to tell you from someone else. See: guardctl status"
NOW_TRUSTED = (
    "You gave the PIN for it on three days, so it is remembered as yours. "
    "If it is somebody else's: guardctl people remove {}"
)


class Announcer:
    def __init__(self, guard: Guard, platform: Platform, recorder: Recorder, clock: Clock) -> None:
        self._guard, self._platform, self._recorder, self._clock = guard, platform, recorder, clock
        self._state = guard.state
        self._open: tuple[Paused, Note, asyncio.TimerHandle] | None = None

    def review(self) -> None:
        was, self._state = self._state, self._guard.state
        if self._state is not was:
            log.info("state", now=self._state.value, was=was.value)
        if (was, self._state) == (State.LEARNING, State.GUARDING):
            self._platform.announce("Guarding has started", NOW_GUARDING)
        self._review_pause(self._guard.paused)

    def tell(self, news: News, name: str) -> None:
        self._recorder.note(news.value, name=name)
        if news is News.TRUSTED:
            self._platform.announce(
                "Another way of typing is now trusted", NOW_TRUSTED.format(name)
            )

    def _review_pause(self, pause: Paused | None) -> None:
        if self._open is not None and self._open[0] != pause:
            (ended, noted, timer), self._open = self._open, None
            timer.cancel()
            self._recorder.end_note(noted)
            if ended.why == GUEST and (pause is None or pause.why != GUEST):
                self._platform.announce("The guest's time is over", "The guard is judging again.")
        if pause is None:
            return
        if self._open is None:
            left = pause.until - self._clock.steady()
            noted = self._recorder.note(pause.why, seconds=round(left), lowest=None)
            timer = asyncio.get_running_loop().call_later(left + 0.01, self._guard.changed)
            self._open = pause, noted, timer
        elif (seen := self._guard.confidence_meanwhile) is not None:
            noted, seen = self._open[1], round(seen, 2)
            if noted["lowest"] is None or seen < noted["lowest"]:
                self._recorder.amend_note(noted, lowest=seen)


def log_failure(group: str, error: Exception) -> None:
    _log_once(group, type(error).__name__)  # The type alone: a message might quote input.


@cache
def _log_once(group: str, error: str) -> None:
    log.error("a classifier failed", group=group, error=error)
