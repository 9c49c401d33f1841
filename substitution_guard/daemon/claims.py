"""After an alarm that was not passed: telling the owner, and taking their word on whose it was."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence

from ..engine.alarm import Outcome
from ..engine.causes import ME, SOMEONE_WAS_HERE, AlarmRecord, Cause, Kind, was_owners
from ..engine.explanations import is_from_scores
from ..engine.policy import Policy
from ..engine.visit_wording import what_was_done
from ..errors import BadInput, GuardError
from ..groups.catalogue import GROUPS
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.tasks import spawn
from ..storage.journal import Note
from ..storage.pin_gate import PinGate
from .alarm_log import AlarmLog
from .prompter import Prompter
from .responder import Responder
from .visit_log import VisitLog

# With no PIN, whoever is there this soon after the unlock is taken to be who unlocked.
OPEN_FOR = 60.0
MOST_VISITS_TOLD = 3
ASKS_PIN = Cause(Kind.QUESTION, "Enter the guard's PIN to say that the alarm was yours.")
TOO_LATE = (
    "with no PIN set, an alarm can be claimed only within a minute of the unlock that follows "
    "it. To set one: guardctl pin set"
)


def what_happened(alarm: AlarmRecord, visits: Sequence[Note]) -> str:
    """`alarm` may be the last of the visits, if that raised none."""
    told = [f"{time.strftime('%a %H:%M', time.localtime(alarm['t']))}:"]
    if "event" in alarm:
        told.append(
            f"Somebody was not recognised, and {'was stopped' if alarm['alarm'] else 'left'}."
        )
    else:
        why = f"{alarm['reason'].capitalize()}."
        if is_from_scores(alarm) and alarm["reason"] in GROUPS:
            why = f"{GROUPS[alarm['reason']].subject} did not look like yours."
        wrong = {0: "No wrong PIN was", 1: "1 wrong PIN was"}.get(
            count := alarm.get("wrong_pins", 0), f"{count} wrong PINs were"
        )
        told += [why, f"{wrong} tried."]
    for visit in visits[-MOST_VISITS_TOLD:]:
        when = time.strftime("%H:%M", time.localtime(visit["t"]))
        told.append(f"\nAt {when}, {_in_one_line(what_was_done(visit))}.")
    if (more := len(visits) - MOST_VISITS_TOLD) > 0:
        told.append(f"\nAnd {more} more: guardctl history.")
    advice = (
        "Say who it was: guardctl answer me, or not-me. To lend the machine, use guardctl guest."
    )
    return " ".join([*told, f"\n{advice}"]).replace(" \n", "\n")


def _in_one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


class Claims:
    def __init__(
        self,
        policy: Policy,
        platform: Platform,
        gate: PinGate,
        prompter: Prompter,
        responder: Responder,
        record: AlarmLog,
        visits: VisitLog,
        clock: Clock,
    ) -> None:
        self._policy, self._platform, self._gate = policy, platform, gate
        self._prompter, self._responder = prompter, responder
        self._record, self._visits, self._clock = record, visits, clock
        # The id of the alarm or visit that the owner has been told of, and has yet to answer for.
        self.awaited: str | None = None
        self._told: tuple[str, float] = "", -math.inf
        self._telling: asyncio.Task[None] | None = None

    async def answer(
        self, alarm_id: str, answer: str, prove: Callable[[], Awaitable[None]] | None = None
    ) -> bool:
        """To claim an alarm, or disown a claimed one, takes the PIN: by `prove` or the prompt.

        Return whether what its visit taught was taken back.
        """
        if (alarm := await self._record.recorder.find_alarm(alarm_id)) is None:
            raise BadInput("no alarm has that ID; `guardctl history` lists them")
        if (answer == ME or was_owners(alarm)) and self._gate.is_set:
            await (prove or self._ask_pin)()
        elif answer == ME and not self._is_open(alarm):
            raise GuardError(TOO_LATE)
        self._record.claimed(alarm, answer)
        if alarm_id == self.awaited:
            self._withdraw()
        engine, alarms, effects = self._policy.engine, self._policy.alarms, []
        lessons = None if answer == ME else self._record.recall_lessons(alarm, self._clock.wall())
        if answer != ME:
            engine.take_back(lessons or {}, alarm["t"])
            alarms.disowned()
        elif alarm_id == self._record.refused_id:
            engine.accept_aside(is_claimed=True)
            effects = alarms.claimed(self._clock.steady())
        engine.belief.refused_at = self._record.refused_at
        self._responder.perform(effects)
        return lessons is not None

    def _is_open(self, alarm: AlarmRecord) -> bool:
        told_of, told_at = self._told
        return told_of == alarm["id"] and self._clock.steady() - told_at <= OPEN_FOR

    async def _ask_pin(self) -> None:
        if (outcome := await self._prompter.question(ASKS_PIN)) is not Outcome.PASSED:
            self._record.recorder.note("unproven_claim")
            raise GuardError(f"the PIN was not given ({outcome})")

    def ask_whose(self, alarm: AlarmRecord) -> None:
        self._told = alarm["id"], self._clock.steady()
        if self._telling is not None:
            self._telling.cancel()  # Which takes its notice down.
        self.awaited, body = alarm["id"], what_happened(alarm, self._visits.tell())
        self._telling = spawn(self._await_answer(alarm["id"], body), is_vital=False)

    def _withdraw(self) -> None:
        self.awaited = None
        if self._telling is not None and not self._telling.done():
            self._telling.cancel()
        self._platform.withdraw_question()

    async def _await_answer(self, alarm_id: str, body: str) -> None:
        answer = await self._platform.ask_whose(alarm_id, SOMEONE_WAS_HERE, body)
        if answer is not None:
            spawn(self.answer_at_the_desk(alarm_id, answer), is_vital=False)

    async def answer_at_the_desk(self, alarm_id: str, answer: str) -> None:
        """By a button or a menu, which shows no error."""
        try:
            await self.answer(alarm_id, answer)
        except GuardError as why:
            await self._platform.notify("The alarm is not counted as yours", f"Because {why}")
