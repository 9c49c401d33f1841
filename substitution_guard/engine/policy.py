"""The engine and the alarm together. Pure: `now` is on a steady clock, and `t` on the events'."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from ..events import Event
from .alarm import Action, AlarmMachine, Do, Effects, Phase, Proof
from .engine import Engine, Update
from .profile import PolicySettings


class State(StrEnum):
    LEARNING = "learning"
    GUARDING = "guarding"
    CHALLENGING = "challenging"
    LOCKED = "locked"
    PAUSED = "paused"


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
    def __init__(self, engine: Engine) -> None:
        self.engine, self.alarms = engine, AlarmMachine()
        self.has_pin = False
        self.on_update: Callable[[Update], None] = lambda _: None

    def state(self, now: float) -> State:
        alarms = self.alarms
        if alarms.phase is not Phase.IDLE:
            return State.CHALLENGING if alarms.is_open else State.LOCKED
        if now < max(alarms.paused_until, alarms.backs_off_until):
            return State.PAUSED
        return State.GUARDING if self.engine.is_mature else State.LEARNING

    def observe(self, event: Event, now: float) -> Effects:
        if not self.alarms.reads(now):
            self.engine.sitting.situation.follow(event)
        elif (update := self.engine.observe(event, self.has_pin)) is not None:
            self.on_update(update)
            if (action := decide(update, self.engine.settings)) is not None:
                return self.alarms.accuse(action, update.cause, now)
        return []

    def heed(self, effects: Effects, t: float) -> None:
        """Do the engine's part of what the alarm's machine has returned."""
        self.engine.interrupt()
        for effect in effects:
            if effect is Do.REFUSE:
                self.engine.learner.drop_all()
            elif effect is Proof.PIN:
                self.engine.challenge_passed()
            elif isinstance(effect, Proof):
                self.engine.unlocked(t, effect)
