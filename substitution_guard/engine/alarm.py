"""An alarm from start to end: idle, asking, locking, locked.

Each method takes something that has happened, and returns what must now be done. It is pure:
`now` is seconds on any steady clock.
"""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from .causes import Cause, Kind

# Three alarms in half an hour, each cleared at once, mean that the model is wrong today.
BACK_OFF_ALARMS = 3
BACK_OFF_WITHIN = 1800.0
BACK_OFF_FOR = 3600.0
CLEARED_AT_ONCE = 60.0
RETRY_FAILED_LOCK_AFTER = 10.0


class Phase(Enum):
    IDLE = auto()
    ASKING = auto()
    LOCKING = auto()
    LOCKED = auto()


class Action(StrEnum):
    CHALLENGE = "challenge"
    LOCK = "lock"


class Outcome(StrEnum):
    """How a prompt ended."""

    PASSED = "passed"
    WRONG = "three wrong PINs"
    CANCELLED = "cancelled"
    SILENCE = "no answer in time"
    LEFT = "the focus left the prompt"
    NO_PROMPT = "no prompt could be shown"
    NO_PIN = "no PIN is set"
    NO_TRIES = "too many wrong PINs lately"
    CUT_SHORT = "it was cut short"


class Proof(Enum):
    """What is known of whoever ended a prompt or a lock."""

    # Given while the alarm was open, so whatever raised it was the owner's.
    PIN = auto()
    # The owner is here now. That says nothing of who caused the lock.
    PASSWORD = auto()
    # The same, but only on the word of an account that an intruder may be using.
    HEARSAY = auto()
    # The locker failed, or was lost from sight.
    NOTHING = auto()


class Do(Enum):
    # Record and announce a new alarm.
    RAISE = auto()
    # Open the prompt, and report to `answered`.
    ASK = auto()
    # No PIN can pass this alarm any more: close the prompt, and learn nothing that led to it.
    REFUSE = auto()
    # Try every way of locking, and report to `lock_ended`.
    LOCK = auto()
    # The three ends of an alarm.
    END_PASSED = auto()
    END_LOCKED = auto()
    END_UNLOCKED = auto()
    # Tell the owner of a run of alarms: it has earned a back-off, or would have but for hearsay.
    BACK_OFF = auto()
    ADVISE = auto()


@dataclass(frozen=True, eq=False)
class Alarm:
    action: Action
    cause: Cause
    raised_at: float


# A proof among them is to be acted on: it restores confidence.
Effects = list[Do | Proof]


class AlarmMachine:
    def __init__(self) -> None:
        self.phase = Phase.IDLE
        # The latest, until a proof clears it. Every effect is about this one.
        self.alarm: Alarm | None = None
        # A lock was called for, and has not been seen.
        self.owes_lock = False
        # While paused nothing is read. While backing off, it judges and learns without alarms.
        self.paused_until = self.backs_off_until = self._retry_at = -math.inf
        self._cleared: list[float] = []

    @property
    def is_open(self) -> bool:
        return self.phase in (Phase.ASKING, Phase.LOCKING)

    def reads(self, now: float) -> bool:
        return self.phase is Phase.IDLE and now >= self.paused_until

    def accuse(self, action: Action, cause: Cause, now: float) -> Effects:
        """The engine calls for an alarm, which a back-off or a lock that has just failed holds."""
        is_backed_off = now < self.backs_off_until and cause.kind in (Kind.SCORES, Kind.NEW_DEVICE)
        if is_backed_off or (now < max(self.paused_until, self._retry_at) and not cause.locks):
            return []
        return self.demand(action, cause, now)

    def demand(self, action: Action, cause: Cause, now: float) -> Effects:
        if self.phase is not Phase.IDLE:
            return []
        self.alarm = Alarm(action, cause, now)
        if action is Action.LOCK:
            return [Do.RAISE, *self._lock()]
        self.phase = Phase.ASKING
        return [Do.RAISE, Do.ASK]

    def answered(self, alarm: Alarm, outcome: Outcome, now: float) -> Effects:
        if alarm is not self.alarm or self.phase is not Phase.ASKING:
            return []
        if outcome is not Outcome.PASSED:
            return self._lock()
        self.phase = Phase.IDLE
        return [Do.END_PASSED, *self._clear(Proof.PIN, now)]

    def lock_ended(self, alarm: Alarm, has_locked: bool, now: float) -> Effects:
        """A locker may hold the screen for hours before it fails, with other alarms since."""
        has_failed = self.phase is Phase.LOCKING or (self.phase is Phase.IDLE and not has_locked)
        if alarm is not self.alarm or not has_failed:
            return []
        self.phase, self._retry_at = Phase.IDLE, now + RETRY_FAILED_LOCK_AFTER
        return [Do.END_UNLOCKED]

    def locked(self) -> Effects:
        """The session is known to be locked, by the guard or by anyone else."""
        effects: Effects = [Do.REFUSE] if self.phase is Phase.ASKING else []
        effects += [Do.END_LOCKED] if self.is_open else []
        self.phase, self.owes_lock = Phase.LOCKED, False
        return effects

    def unlocked(self, proof: Proof, now: float, has_pin: bool) -> Effects:
        if self.phase is not Phase.LOCKED:
            return []
        self.phase = Phase.IDLE
        return [] if proof is Proof.NOTHING else self._clear(proof, now, has_pin)

    def pay_lock(self, now: float) -> Effects:
        """There may be a way to lock now that there was not before."""
        if self.alarm is None or not self.owes_lock:
            return []
        return self.demand(Action.LOCK, self.alarm.cause, now)

    def session_ended(self) -> None:
        self.owes_lock = False

    def pause(self, until: float) -> None:
        self.paused_until, self.owes_lock = until, False

    def resume(self) -> None:
        self.paused_until = self.backs_off_until = -math.inf

    def _lock(self) -> Effects:
        self.phase, self.owes_lock = Phase.LOCKING, True
        return [Do.REFUSE, Do.LOCK]

    def _clear(self, proof: Proof, now: float, has_pin: bool = True) -> Effects:
        alarm, self.alarm = self.alarm, None
        self.owes_lock, self._retry_at = False, -math.inf
        if (
            alarm is None
            or alarm.cause.kind is not Kind.SCORES
            or now - alarm.raised_at > CLEARED_AT_ONCE
        ):
            return [proof]
        self._cleared = [at for at in self._cleared if now - at <= BACK_OFF_WITHIN] + [now]
        if len(self._cleared) < BACK_OFF_ALARMS:
            return [proof]
        self._cleared.clear()
        # With no PIN the password is the only answer, and refusing its hearsay is a lock loop.
        if proof is Proof.HEARSAY and has_pin:
            return [proof, Do.ADVISE]
        self.backs_off_until = now + BACK_OFF_FOR
        return [proof, Do.BACK_OFF]
