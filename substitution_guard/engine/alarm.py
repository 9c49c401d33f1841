"""An alarm from start to end: idle, asking, locking, locked.

Each method takes something that has happened, and returns what must now be done. It is pure:
`now` is seconds on any steady clock.
"""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from .causes import Cause

# Three alarms in half an hour, each shown to be the owner's, mean that the model is wrong today.
BACK_OFF_ALARMS = 3
BACK_OFF_WITHIN = 1800.0
# Two locks this close together, with no chance to give the PIN, may be the start of a loop.
LOOP_WITHIN = 600.0
RETRY_FAILED_LOCK_AFTER = 10.0
# What an unlock that is in doubt buys where no PIN can be asked for: enough to pause the guard.
TIME_TO_MEND = 120.0
# Between tries at a lock that is owed. The last is long enough for an owner with no PIN, whose
# lock never ends well, to pause the guard.
RETRY_GAPS = (1.0, 1.0, 2.0, 2.0, 4.0, 4.0, 8.0, 15.0)
# So many locks that come and go, and it may be the owner who keeps ending them.
MOST_SPOILT_LOCKS = 2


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
    # A run of the owner's own alarms: what the last accepted is to outlast the sitting.
    BACK_OFF = auto()
    # Accept what led to the lock, so that the password buys the time to mend whatever is broken.
    END_LOOP = auto()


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
        # The alarm was not passed, so the session is to stay locked until a proof.
        self._must_be_locked = False
        self._retries = self._spoilt_locks = 0
        # While paused nothing is read.
        self.paused_until = self._retry_at = self._unasked_at = -math.inf
        self._is_looping = False
        # The pause is a guest's, so it ends at the next lock.
        self.is_lent = False
        self.may_back_off = True
        # The last alarm that was not passed, until the owner says whose it was.
        self.unclaimed: Alarm | None = None
        self._owners: list[float] = []

    @property
    def is_open(self) -> bool:
        return self.phase in (Phase.ASKING, Phase.LOCKING)

    @property
    def owes_lock(self) -> bool:
        """Whether a lock was called for, and has not come or has ended with no proof."""
        return self._must_be_locked and self.phase is not Phase.LOCKED

    @property
    def must_retry(self) -> bool:
        return self.owes_lock and self.phase is Phase.IDLE

    @property
    def is_hopeless(self) -> bool:
        """Whether locking has failed so often that the PIN should be offered in its place."""
        return self._spoilt_locks >= MOST_SPOILT_LOCKS or self._retries > len(RETRY_GAPS)

    def next_retry(self) -> float:
        """Count a try at the lock that is owed, and return how long to wait before it."""
        self._retries += 1
        return RETRY_GAPS[min(self._retries, len(RETRY_GAPS)) - 1]

    def reads(self, now: float) -> bool:
        return self.phase is Phase.IDLE and now >= self.paused_until

    def accuse(self, action: Action, cause: Cause, now: float) -> Effects:
        """The engine calls for an alarm, which a lock that has just failed holds."""
        if now < self._retry_at and not cause.locks:
            return []
        if cause.locks and self.phase is Phase.ASKING:
            return self._lock()
        return self.demand(action, cause, now)

    def demand(self, action: Action, cause: Cause, now: float) -> Effects:
        if self.phase is not Phase.IDLE:
            return []
        self.alarm = Alarm(action, cause, now)
        if action is Action.LOCK:
            return [Do.RAISE, *self._lock()]
        self.phase = Phase.ASKING
        return [Do.RAISE, Do.ASK]

    def answered(self, alarm: Alarm, outcome: Outcome, now: float, is_own: bool = True) -> Effects:
        """With the PIN the owner may have said that the alarm was not their own."""
        if alarm is not self.alarm or self.phase is not Phase.ASKING:
            return []
        if outcome in (Outcome.NO_PIN, Outcome.NO_PROMPT, Outcome.NO_TRIES):
            self._is_looping, self._unasked_at = now - self._unasked_at < LOOP_WITHIN, now
        if outcome is not Outcome.PASSED:
            return self._lock()
        self.phase = Phase.IDLE
        self._clear()
        if not is_own:
            self.disowned()
        return [Do.END_PASSED, Proof.PIN, *(self._count(alarm, now) if is_own else ())]

    def lock_ended(self, alarm: Alarm, has_locked: bool, now: float) -> Effects:
        """A locker may hold the screen for hours before it fails, with other alarms since."""
        has_failed = self.phase is Phase.LOCKING or (self.phase is Phase.IDLE and not has_locked)
        if alarm is not self.alarm or not has_failed:
            return []
        self.phase, self._retry_at = Phase.IDLE, now + RETRY_FAILED_LOCK_AFTER
        return [Do.END_UNLOCKED]

    def locked(self) -> Effects:
        """The session is known to be locked, by the guard or by anyone else."""
        effects: Effects = []
        if self.phase is Phase.ASKING:
            effects, self.unclaimed, self._must_be_locked = [Do.REFUSE], self.alarm, True
        effects += [Do.END_LOCKED] if self.is_open else []
        self.phase = Phase.LOCKED
        if self.is_lent:
            self.paused_until, self.is_lent = -math.inf, False
        return effects

    def unlocked(self, proof: Proof) -> Effects:
        """However soon it comes, it says nothing of whose the alarm was."""
        if self.phase is not Phase.LOCKED:
            return []
        self.phase = Phase.IDLE
        if proof is Proof.NOTHING:
            self._spoilt_locks += self.owes_lock
            return []
        ends_loop = [Do.END_LOOP] * self._is_looping
        self._clear()
        return [proof, *ends_loop]

    def claimed(self, now: float) -> Effects:
        """The owner, with what proof there can be, says that the unclaimed alarm was theirs."""
        alarm, self.unclaimed = self.unclaimed, None
        if alarm is None:
            return []
        if alarm is not self.alarm or self.phase is not Phase.IDLE:
            return self._count(alarm, now)
        self._clear()  # Its lock failed, so no unlock has cleared it.
        return [Proof.PASSWORD, *self._count(alarm, now)]

    def vouched(self) -> Effects:
        """The PIN was given in place of a lock that is owed. It proves what an unlock would."""
        if self.phase is not Phase.IDLE or not self.owes_lock:
            return []
        self._clear()
        return [Proof.PASSWORD]

    def disowned(self) -> None:
        """An alarm was somebody else's, so the model is not wrong today."""
        self._owners.clear()

    def pay_lock(self, now: float) -> Effects:
        """There may be a way to lock now that there was not before."""
        if self.alarm is None or not self.owes_lock:
            return []
        return self.demand(Action.LOCK, self.alarm.cause, now)

    def inherit_lock(self, cause: Cause, now: float) -> None:
        """The last run of the guard owed a lock. That is no new alarm."""
        self.alarm, self._must_be_locked = Alarm(Action.LOCK, cause, now), True

    def hold_alarms(self, now: float) -> None:
        """A lock that is owed has ended in doubt. Another would only end in the same way."""
        self._retry_at = now + TIME_TO_MEND

    def waive_lock(self) -> None:
        self._must_be_locked = False

    def pause(self, until: float, is_lent: bool = False) -> None:
        self.paused_until, self.is_lent, self._must_be_locked = until, is_lent, False

    def resume(self) -> None:
        self.paused_until = -math.inf

    def _lock(self) -> Effects:
        self.phase, self._must_be_locked, self.unclaimed = Phase.LOCKING, True, self.alarm
        return [Do.REFUSE, Do.LOCK]

    def _clear(self) -> None:
        self.alarm, self._must_be_locked, self._retry_at = None, False, -math.inf
        self._retries, self._spoilt_locks, self._is_looping = 0, 0, False

    def _count(self, alarm: Alarm, now: float) -> Effects:
        """Take an alarm that was the owner's. Only scores can show that the model is wrong."""
        if not (alarm.cause.blames_the_model and self.may_back_off):
            return []
        recent = [*self._owners, alarm.raised_at]
        self._owners = [at for at in recent if now - at <= BACK_OFF_WITHIN]
        if len(self._owners) < BACK_OFF_ALARMS:
            return []
        self._owners.clear()
        return [Do.BACK_OFF]
