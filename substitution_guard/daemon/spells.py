"""Pauses, drills, guests and back-offs: times with no alarms, each an entry in the journal."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from ..storage.journal import Note
from .recorder import Recorder

PAUSE, DRILL, GUEST, BACK_OFF = "pause", "drill", "guest", "back-off"


class Spell(NamedTuple):
    why: str
    # On the steady clock.
    until: float


class Spells:
    """`look` is called when one is due to end, and `on_end` when it has."""

    def __init__(
        self, recorder: Recorder, look: Callable[[], None], on_end: Callable[[Spell], None]
    ) -> None:
        self._recorder, self._look, self._on_end = recorder, look, on_end
        self._open: tuple[Spell, Note, asyncio.TimerHandle] | None = None

    def review(self, spell: Spell | None, now: float) -> None:
        if self._open is not None and self._open[0] != spell:
            (ended, noted, timer), self._open = self._open, None
            timer.cancel()
            self._recorder.end_note(noted)
            if spell is None or spell.why != ended.why:
                self._on_end(ended)
        if self._open is None and spell is not None:
            noted = self._recorder.note(spell.why, seconds=round(spell.until - now), lowest=None)
            timer = asyncio.get_running_loop().call_later(spell.until - now + 0.01, self._look)
            self._open = spell, noted, timer

    def saw(self, confidence: float) -> None:
        if self._open is not None:
            noted, rounded = self._open[1], round(confidence, 2)
            if noted["lowest"] is None or rounded < noted["lowest"]:
                self._recorder.amend_note(noted, lowest=rounded)
