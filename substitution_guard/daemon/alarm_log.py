"""The record of each alarm, from its raising to the owner's word on it, and the hook it calls."""

import math
from collections.abc import Callable
from typing import Any

from ..engine.alarm import Alarm, Outcome, Proof
from ..engine.causes import ME, AlarmRecord, was_owners
from ..engine.learning import Lessons
from ..platforms.base import Platform
from ..platforms.host.logs import log
from ..platforms.host.tasks import spawn
from ..storage.history import LOCKED, PASSED, UNLOCKED
from ..storage.pin_gate import PinGate
from .recorder import Recorder

_TOLD_TO_THE_HOOK = ("id", "action", "reason", "prompt", "wrong_pins")
# Each may hold a copy of the models.
MOST_LESSONS = 4


class AlarmLog:
    def __init__(self, platform: Platform, gate: PinGate, recorder: Recorder) -> None:
        self._platform, self._gate, self.recorder = platform, gate, recorder
        self._wrong_before = 0
        # That of the alarm whose samples are set aside, in case the owner claims it.
        self.refused_id: str | None = None
        # By the alarm's id, in case the owner disowns it.
        self.lessons: dict[str, Lessons] = {}
        last = recorder.last_alarm
        if last and last["ended"] is None:  # The guard that raised it has gone.
            recorder.amend_alarm(ended="interrupted")
        # The last alarm that was not passed, until the owner is back and has been told of it.
        self._untold = last if last and last["cleared_after"] is None else None
        self.on_return: Callable[[AlarmRecord], None] = lambda _: None

    @property
    def refused_at(self) -> float:
        """When the last alarm was, if it was neither passed nor claimed."""
        last = self.recorder.last_alarm
        is_refused = last and last["ended"] != "passed" and not was_owners(last)
        return last["t"] if last and is_refused else -math.inf

    def raised(self, alarm: Alarm, confidence: float, causes: list[dict[str, Any]]) -> None:
        self._wrong_before = self._gate.wrong_ever
        told = {"action": alarm.action.value, "reason": alarm.cause.reason}
        log.warning("alarm", **told, confidence=confidence)
        cause = {"cause": alarm.cause.kind, "device": alarm.cause.device or None}
        self.recorder.alarm_raised(
            **told, **cause, wrong_pins=0, confidence=confidence, causes=causes
        )

    def keep_lessons(self, lessons: Lessons) -> None:
        """They are those of the alarm's visit, and grow until that is over."""
        self.lessons[(self.recorder.last_alarm or {})["id"]] = lessons
        if len(self.lessons) > MOST_LESSONS:
            del self.lessons[next(iter(self.lessons))]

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
        self.refused_id = (self.recorder.last_alarm or {}).get("id")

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
        self.recorder.amend_alarm(alarm, answer=answer)
        self.recorder.note("answer", alarm=alarm["id"], answer=answer)
        self._call_hook(alarm, "owner" if answer == ME else "intruder")

    def _call_hook(self, alarm: AlarmRecord, outcome: str) -> None:
        told = {key: alarm.get(key) for key in _TOLD_TO_THE_HOOK} | {"outcome": outcome}
        variables = {f"GUARD_{k.upper()}": "" if v is None else str(v) for k, v in told.items()}
        spawn(self._platform.tell_outcome(variables), is_vital=False)
