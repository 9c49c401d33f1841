"""The record of each alarm, from its raising to the owner's word on it, and the hook it calls."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from typing import Any

from ..engine.alarm import Alarm, Outcome, Proof
from ..engine.causes import ME, AlarmRecord, was_owners
from ..engine.learning import Lessons
from ..errors import GuardError
from ..platforms.base import Platform
from ..platforms.host.logs import log
from ..platforms.host.tasks import spawn
from ..storage.history import LOCKED, PASSED, UNLOCKED
from ..storage.pin_gate import PinGate
from .recorder import Recorder

_TOLD_TO_THE_HOOK = ("id", "action", "reason", "prompt", "wrong_pins")
# Each may hold a copy of the models.
MOST_LESSONS = 4
# To take a visit back loses what has been learnt since, so only for so long after the next proof.
RECALLED_FOR = 86_400.0


class AlarmLog:
    def __init__(self, platform: Platform, gate: PinGate, recorder: Recorder) -> None:
        self._platform, self._gate, self.recorder = platform, gate, recorder
        self._wrong_before = 0
        # That of the alarm whose samples are set aside, in case the owner claims it.
        self.refused_id: str | None = None
        # By the alarm's id, in case the owner disowns it.
        self._lessons: dict[str, Lessons] = {}
        # When each was raised that was neither passed nor claimed, by its id.
        self._unclaimed: dict[str, float] = {}
        with suppress(GuardError, OSError):  # The first save reports it.
            for alarm in recorder.history.alarms():
                self._review(alarm)
        last = recorder.last_alarm
        if last and last["ended"] is None:  # The guard that raised it has gone.
            recorder.amend_alarm(ended="interrupted")
        # The last alarm that was not passed, until the owner is back and has been told of it.
        self._untold = last if last and last["cleared_after"] is None else None
        self.on_return: Callable[[AlarmRecord], None] = lambda _: None

    @property
    def refused_at(self) -> float:
        """When the last alarm was that was neither passed nor claimed."""
        return max(self._unclaimed.values(), default=-math.inf)

    def _review(self, alarm: AlarmRecord) -> None:
        self._unclaimed[alarm["id"]] = alarm["t"]
        if alarm["ended"] == "passed" or was_owners(alarm):
            del self._unclaimed[alarm["id"]]

    def raised(self, alarm: Alarm, confidence: float, causes: list[dict[str, Any]]) -> str:
        """Return its id."""
        self._wrong_before = self._gate.wrong_ever
        told = {"action": alarm.action.value, "reason": alarm.cause.reason}
        log.warning("alarm", **told, confidence=confidence)
        cause = {"cause": alarm.cause.kind, "device": alarm.cause.device or None}
        self.recorder.alarm_raised(
            **told, **cause, wrong_pins=0, confidence=confidence, causes=causes
        )
        return str((self.recorder.last_alarm or {})["id"])

    def keep_lessons(self, alarm_id: str, lessons: Lessons) -> None:
        """They are those of the alarm's visit, and grow until that is over."""
        self._lessons[alarm_id] = lessons
        if len(self._lessons) > MOST_LESSONS:
            del self._lessons[next(iter(self._lessons))]

    def forget_lessons(self) -> None:
        """A command has changed the models. Older copies would bring back what it removed."""
        self._lessons.clear()

    def recall_lessons(self, alarm: AlarmRecord, now: float) -> Lessons | None:
        """Return those of this alarm's visit, to be taken back, if they are still known."""
        lessons, cleared_after = (
            self._lessons.get(alarm["id"]),
            alarm.get("cleared_after", alarm.get("seconds")),
        )
        is_old = cleared_after is not None and now - alarm["t"] - cleared_after > RECALLED_FOR
        if lessons is None or is_old:
            return None
        # The copies of later visits hold what this one taught.
        for later in takewhile(lambda one: one is not lessons, reversed(self._lessons.values())):
            for name in lessons:
                later.pop(name, None)
        return lessons

    def answered(self, outcome: Outcome, choice: str | None) -> None:
        log.info("challenge ended", outcome=outcome.value)
        self.recorder.amend_alarm(prompt=outcome.value, choice=choice)

    def ended(self, outcome: str) -> None:
        wrong = self._gate.wrong_ever - self._wrong_before
        self.recorder.amend_alarm(ended=outcome, wrong_pins=wrong)
        if (alarm := self.recorder.last_alarm) is not None:
            self._untold = self._untold if outcome == "passed" else alarm
            self._call_hook(alarm, outcome)

    def refused(self) -> None:
        if (alarm := self.recorder.last_alarm) is not None:
            self.refused_id = alarm["id"]
            self._review(alarm)

    def locked(self, confidence: float) -> None:
        self.recorder.mark(LOCKED, confidence)

    def locked_late(self) -> None:
        self.recorder.amend_alarm(ended="locked")

    def proved(self, proof: Proof, confidence: float) -> None:
        self.recorder.alarm_cleared()
        self.recorder.mark(PASSED if proof is Proof.PIN else UNLOCKED, confidence)
        untold, self._untold = self._untold, None
        if untold is not None and not was_owners(untold):
            self.on_return(untold)

    def claimed(self, alarm: AlarmRecord, answer: str) -> None:
        amend = self.recorder.amend_note if "event" in alarm else self.recorder.amend_alarm
        amend(alarm, answer=answer)
        self._review(alarm)
        self.recorder.note("answer", alarm=alarm["id"], answer=answer)
        self._call_hook(alarm, "owner" if answer == ME else "intruder")

    def _call_hook(self, alarm: AlarmRecord, outcome: str) -> None:
        told = {key: alarm.get(key) for key in _TOLD_TO_THE_HOOK} | {"outcome": outcome}
        variables = {f"GUARD_{k.upper()}": "" if v is None else str(v) for k, v in told.items()}
        spawn(self._platform.tell_outcome(variables), is_vital=False)
