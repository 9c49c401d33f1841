"""When to challenge or lock, and the states between. Pure: the caller supplies `now`."""

import math
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from ..events import Event
from .engine import Engine, Update
from .profile import PolicySettings

# Three alarms in half an hour, each cleared at once, mean that the model is wrong today.
BACK_OFF_ALARMS = 3
BACK_OFF_WITHIN = 1800.0
BACK_OFF_FOR = 3600.0
CLEARED_AT_ONCE = 60.0
RETRY_FAILED_LOCK_AFTER = 10.0


class State(StrEnum):
    LEARNING = "learning"
    GUARDING = "guarding"
    CHALLENGING = "challenging"
    LOCKED = "locked"
    PAUSED = "paused"


class Action(StrEnum):
    CHALLENGE = "challenge"
    LOCK = "lock"


def decide(update: Update, settings: PolicySettings) -> Action | None:
    challenge_below, lock_below = update.thresholds
    if not (settings.respond and update.accuses and update.confidence < challenge_below):
        return None
    return Action.LOCK if update.confidence < lock_below else Action.CHALLENGE


def replay(
    engine: Engine, settings: PolicySettings, events: Iterable[Event], has_pin: bool = False
) -> Iterator[tuple[Update, Action | None]]:
    """Yield every update, going on after an action as if the owner had proved themselves."""
    for event in events:
        update = engine.observe(event, has_pin)
        if update is not None:
            action = decide(update, settings)
            yield update, action
            if action is not None:
                engine.challenge_passed()


class Policy:
    """The live state machine. `now` is seconds on any steady clock, not the events' time."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.has_pin = False
        self.on_update: Callable[[Update], None] = lambda _: None
        # While paused nothing is read. While backing off, it judges and learns without alarms.
        self.paused_until = self.backs_off_until = -math.inf
        self._held: State | None = None
        self._retry_at = -math.inf
        self._alarm_at: float | None = None
        self._cleared: list[float] = []
        # Whether the latest unlock would have earned a back-off, had it not been hearsay.
        self.keeps_locking = False

    def state(self, now: float) -> State:
        if self._held is not None:
            return self._held
        if now < max(self.paused_until, self.backs_off_until):
            return State.PAUSED
        return State.GUARDING if self.engine.is_mature else State.LEARNING

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def observe(self, event: Event, now: float) -> tuple[Update, Action] | None:
        """Take an event. After an action, nothing is read until its outcome is reported."""
        if self._held is not None or now < self.paused_until:
            return None
        if (update := self.engine.observe(event, self.has_pin)) is None:
            return None
        self.on_update(update)
        action = decide(update, self.engine.settings)
        if action is None or now < max(self.backs_off_until, self._retry_at):
            return None
        self.hold()
        self._alarm_at = now
        return update, action

    def hold(self) -> None:
        """A response has begun."""
        self._held = State.CHALLENGING
        self.engine.interrupt()

    def pause(self, until: float) -> None:
        self.paused_until = until
        self.engine.interrupt()

    def resume(self) -> None:
        self.paused_until = self.backs_off_until = -math.inf

    def challenge_passed(self, now: float) -> None:
        self._held = None
        self.engine.challenge_passed()
        self._alarm_cleared(now)

    def locked(self) -> None:
        """The session is known to be locked, by the guard or by anyone else."""
        if self._held is State.CHALLENGING:
            self.engine.learner.drop_all()
        self._held = State.LOCKED
        self.engine.interrupt()

    def lock_failed(self, now: float) -> None:
        self._held = self._alarm_at = None
        self._retry_at = now + RETRY_FAILED_LOCK_AFTER
        self.engine.learner.drop_all()

    def unlocked(self, t: float, now: float, clean: bool, is_hearsay: bool = False) -> None:
        """The lock is gone. Only a clean unlock shows that the owner ended it.

        Hearsay restores confidence too, but earns neither a grace period nor a back-off.
        """
        self._held = None
        if clean:
            self.engine.unlocked(t, teaches=not is_hearsay)
            self._alarm_cleared(now, is_hearsay)
        self._alarm_at = None

    def _alarm_cleared(self, now: float, is_hearsay: bool = False) -> None:
        self.keeps_locking = False
        if self._alarm_at is not None and now - self._alarm_at <= CLEARED_AT_ONCE:
            self._cleared = [at for at in self._cleared if now - at <= BACK_OFF_WITHIN] + [now]
            if len(self._cleared) >= BACK_OFF_ALARMS:
                self._cleared.clear()
                self.keeps_locking = is_hearsay
                if not is_hearsay:
                    self.backs_off_until = now + BACK_OFF_FOR
        self._alarm_at, self._retry_at = None, -math.inf
