"""The engine and the alarm together. Pure: `now` is on a steady clock, and `t` on the events'."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from ..events import Event
from .alarm import Action, AlarmMachine, Do, Effects, Phase, Proof
from .engine import Engine, Update
from .profile import PolicySettings
from .verification import Lapse


class State(StrEnum):
    LEARNING = "learning"
    GUARDING = "guarding"
    CHALLENGING = "challenging"
    LOCKED = "locked"
    PAUSED = "paused"


def decide(update: Update, settings: PolicySettings) -> Action | None:
    return update.action if settings.respond else None


def replay(
    engine: Engine, settings: PolicySettings, events: Iterable[Event], has_pin: bool = False
) -> Iterator[tuple[Update, Action | None]]:
    """Yield every update, going on after an action as if the owner had proved themselves."""
    engine.has_pin = has_pin
    for event in events:
        update = engine.observe(event)
        if update is not None:
            action = decide(update, settings)
            yield update, action
            if action is not None:
                engine.challenge_passed()


class Policy:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.alarms = engine, AlarmMachine()
        self._was_paused = False
        self.on_update: Callable[[Update], None] = lambda _: None

    def state(self, now: float) -> State:
        alarms = self.alarms
        if alarms.phase is not Phase.IDLE:
            return State.CHALLENGING if alarms.is_open else State.LOCKED
        if now < max(alarms.paused_until, alarms.backs_off_until):
            return State.PAUSED
        return State.GUARDING if self.engine.is_mature else State.LEARNING

    def lapse(self, t: float) -> Lapse | None:
        """Return why the owner is not verified, or None if they are."""
        if self.alarms.phase is Phase.LOCKED:
            return Lapse.LOCK
        if self.alarms.is_open:
            return self.engine.lapse(t) or Lapse.DOUBT
        return Lapse.PAUSE if self._was_paused else self.engine.lapse(t)

    def pause(self, until: float) -> None:
        """Anybody may have the machine meanwhile, so not even a proof outlasts it."""
        self.alarms.pause(until)
        self._was_paused = True
        self.engine.interrupt()

    def observe(self, event: Event, now: float) -> Effects:
        if not self.alarms.reads(now):
            self.engine.sitting.situation.follow(event)
            return []
        if self._was_paused:
            self._was_paused = False
            self.engine.leave(Lapse.PAUSE)
        if (update := self.engine.observe(event)) is not None:
            self.on_update(update)
            if (action := decide(update, self.engine.settings)) is not None:
                return self.alarms.accuse(action, update.cause, now)
        return []

    def heed(self, effects: Effects, t: float, now: float) -> None:
        """Do the engine's part of what the alarm's machine has returned."""
        self.engine.interrupt()
        if self.alarms.phase is Phase.LOCKED:
            self.engine.leave(Lapse.LOCK)
        for effect in effects:
            if isinstance(effect, Proof):
                self._was_paused = now < self.alarms.paused_until
            if effect is Do.REFUSE:
                self.engine.learner.drop_all()
            elif effect is Proof.PIN:
                self.engine.challenge_passed(t)
            elif isinstance(effect, Proof):
                self.engine.unlocked(t, effect)
