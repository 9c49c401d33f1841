"""The engine and the alarm together. Pure: `now` is on a steady clock, and `t` on the events'."""

import math
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from ..events import Companion, Event
from ..profile.models import PolicySettings, Profile
from .alarm import Action, AlarmMachine, Do, Effects, Phase, Proof
from .engine import Engine, Update
from .guest import Guest
from .models import Owner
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
    """Yield every update, by the trace's clock. After an action the owner is taken to pass."""
    engine.has_pin = has_pin
    for event in events:
        update = engine.observe(engine.timeline.place(event))
        if update is not None:
            action = decide(update, settings)
            yield (update if update.t == event.t else update._replace(t=event.t)), action
            if action is not None:
                engine.challenge_passed()


class Policy:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.alarms = engine, AlarmMachine()
        self.alarms.may_back_off = engine.settings.back_off
        self._was_paused = self._is_backed_off = False
        self._guest = Guest()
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

    def take_up(self, owner: Owner, profile: Profile) -> None:
        self.engine.take_up(owner, profile)
        self.alarms.may_back_off = profile.policy.back_off
        if not (profile.policy.respond and self.engine.is_mature):  # That took the PIN, if any.
            self.alarms.waive_lock()
        if not profile.policy.back_off:
            self.alarms.backs_off_until = -math.inf

    def pause(self, until: float, is_lent: bool = False) -> None:
        """Anybody may have the machine meanwhile, so not even a proof outlasts it."""
        self.alarms.pause(until, is_lent)
        self._was_paused, self._guest = True, Guest()
        self.engine.leave(Lapse.PAUSE)

    def observe(self, event: Event, now: float) -> Effects:
        engine, alarms = self.engine, self.alarms
        # An open prompt is no reason to miss a snatch.
        is_heeded = type(event) is Companion and alarms.is_open and now >= alarms.paused_until
        if not (alarms.reads(now) or is_heeded):
            engine.sitting.situation.follow(event)
            is_guest = alarms.is_lent and alarms.phase is Phase.IDLE
            cause = self._guest.demand(event, engine) if is_guest else None
            return alarms.accuse(Action.CHALLENGE, cause, now) if cause else []
        if self._was_paused:
            self._was_paused = False
            engine.leave(Lapse.PAUSE)
        was_backed_off, self._is_backed_off = self._is_backed_off, now < alarms.backs_off_until
        if was_backed_off and not self._is_backed_off:
            engine.start_over()
        if (update := engine.observe(event)) is not None:
            self.on_update(update)
            if (action := decide(update, engine.settings)) is not None:
                is_by_rule = update.confidence >= engine.settings.challenge_below
                return alarms.accuse(action, update.cause._replace(is_by_rule=is_by_rule), now)
        return []

    def heed(self, effects: Effects, t: float, now: float) -> None:
        """Do the engine's part of what the alarm's machine has returned."""
        self.engine.interrupt()
        for effect in effects:
            if effect is Do.REFUSE:
                self.engine.set_aside()
            elif isinstance(effect, Proof):
                self._was_paused = now < self.alarms.paused_until
                if effect is not Proof.PIN:
                    self.engine.unlocked(t)
                elif self._was_paused:
                    self._guest.let_in(t)
                else:
                    self.engine.challenge_passed(t)
        if self.alarms.phase is Phase.LOCKED:
            self.engine.leave(Lapse.LOCK)
