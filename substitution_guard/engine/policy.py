"""The engine and the alarm together. Pure: `now` is on a steady clock, and `t` on the events'."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any

from ..events import Companion, Event
from ..profile.models import PolicySettings, Profile
from .alarm import Action, AlarmMachine, Do, Effects, Phase, Proof
from .engine import Engine, Update
from .guest import Guest
from .learning import TRUSTED_DOUBT
from .models import Owner
from .unseen_lock import UnseenLock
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
        self.unseen_lock = UnseenLock(engine)
        self.on_update: Callable[[Update], None] = lambda _: None
        self._now = 0.0

    @property
    def confidence(self) -> float:
        return self.engine.doubt.confidence

    @property
    def is_armed(self) -> bool:
        engine = self.engine
        return engine.settings.respond and (engine.is_mature or bool(engine.settings.tethers))

    @property
    def is_exempt(self) -> bool:
        return self.engine.sitting.situation.is_exempt(self.engine.settings)

    @property
    def progress(self) -> object:
        """It changes whenever an event may have changed the state, or what there is to save."""
        verification = self.engine.sitting.verification
        return self.engine.samples, verification.spent_roughly, verification.lapse

    def is_mature(self, group: str) -> bool:
        voice = self.engine.voices.get(group)
        return voice is not None and voice.group.progress >= 1

    def start(self, now: float, t: float) -> None:
        """Starting proves nothing."""
        self._now = now
        self.engine.now = self.engine.timeline.now = t
        self.engine.leave(Lapse.START)

    def memory(self) -> dict[str, Any]:
        """Return what `recall` needs. The owner's ordinary ups and downs are not worth a write."""
        engine, verification = self.engine, self.engine.sitting.verification
        doubts = engine.doubts() if engine.doubt.total >= TRUSTED_DOUBT else {}
        return {
            "doubts": {name: round(2 * doubt) / 2 for name, doubt in doubts.items()},
            "spent": verification.spent_roughly if engine.door.is_binding else 0.0,
            "is_alone": verification.is_alone,
        }

    def recall(self, doubts: Mapping[str, float], spent: float, is_alone: bool) -> None:
        self.engine.inherit(doubts)
        self.engine.sitting.verification.inherit(spent, is_alone)

    def present(self, now: float) -> float:
        """Let the events' time catch up with the steady clock, and return it."""
        self.engine.timeline.now += now - self._now
        self._now = now
        return self.engine.timeline.now

    def place(self, event: Event, now: float, is_live: bool) -> Event:
        self.present(now)
        return self.engine.timeline.place(event, is_live)

    def pass_over(self, event: Event) -> None:
        """Take an event that must not be judged, for what it says of the focus or a companion."""
        self.engine.sitting.situation.follow(event)

    def interrupt(self) -> None:
        self.engine.interrupt()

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
        if engine.learner.is_shut:
            self.unseen_lock.follow(event)
        # An open prompt is no reason to miss a snatch.
        is_heeded = type(event) is Companion and alarms.is_open and now >= alarms.paused_until
        if not (alarms.reads(now) or is_heeded):
            self.pass_over(event)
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
                self.unseen_lock.rule_out()
                self._was_paused = now < self.alarms.paused_until
                if effect is not Proof.PIN:
                    self.engine.unlocked(t)
                elif self._was_paused:
                    self._guest.let_in(t)
                else:
                    self.engine.challenge_passed(t)
        if self.alarms.phase is Phase.LOCKED:
            self.engine.leave(Lapse.LOCK)
