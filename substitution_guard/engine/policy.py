"""The engine and the alarm together. Pure: `now` is on a steady clock, and `t` on the events'."""

import math
from collections.abc import Iterable, Iterator
from enum import StrEnum

from ..events import Companion, Event
from ..profile.models import PolicySettings, Profile
from .alarm import Action, AlarmMachine, Do, Effects, Phase, Proof
from .belief import Lapse
from .engine import Engine, Update
from .guest import GuestRules
from .learning import TRUSTED_DOUBT
from .models import Owner
from .people import OWNER
from .unseen_lock import UnseenLock

BACK_OFF_FOR = 3600.0


class State(StrEnum):
    LEARNING = "learning"
    GUARDING = "guarding"
    CHALLENGING = "challenging"
    LOCKED = "locked"
    PAUSED = "paused"


def decide(update: Update, settings: PolicySettings) -> Action | None:
    return update.action if settings.respond else None


def replay(engine: Engine, events: Iterable[Event]) -> Iterator[tuple[Update, Action | None]]:
    """Yield every update, by the trace's clock. After an action the owner is taken to pass."""
    place, observe = engine.timeline.place, engine.observe
    for event in events:
        update = observe(place(event))
        if update is not None:
            action = decide(update, engine.settings)
            yield (update if update.t == event.t else update._replace(t=event.t)), action
            if action is not None:
                engine.challenge_passed()


class Policy:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.alarms = engine, AlarmMachine()
        self.alarms.may_back_off = engine.settings.back_off
        self._was_paused = False
        self._guest = GuestRules()
        self.unseen_lock = UnseenLock(engine)
        self._now = 0.0

    @property
    def confidence(self) -> float:
        return self.engine.belief.confidence(self.engine.timeline.now)

    @property
    def is_armed(self) -> bool:
        engine = self.engine
        return engine.settings.respond and (engine.is_armed or bool(engine.settings.tethers))

    @property
    def is_exempt(self) -> bool:
        return self.engine.rules.is_exempt

    @property
    def backs_off(self) -> bool:
        acceptance = self.engine.recogniser.acceptance
        return acceptance is not None and self.engine.timeline.now < acceptance.lasts_until

    @property
    def progress(self) -> object:
        """It changes whenever an event may have changed the state, or what there is to save."""
        return self.engine.samples, round(2 * self.engine.belief.total)

    def is_mature(self, group: str) -> bool:
        voice = self.engine.voices.get(group)
        return voice is not None and voice.group.progress >= 1

    def start(self, now: float, t: float) -> None:
        """Starting proves nothing."""
        self._now = now
        self.engine.now = self.engine.timeline.now = self.engine.belief.used_at = t
        self.engine.leave(Lapse.START)

    def memory(self) -> dict[str, float]:
        """Return what a later run inherits. The usual ups and downs are not worth a write."""
        belief = self.engine.belief
        shares = belief.shares if belief.total >= TRUSTED_DOUBT else {}
        return {name: math.ceil(2 * doubt) / 2 for name, doubt in shares.items()}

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
        self.engine.follow(event)

    def interrupt(self) -> None:
        self.engine.interrupt()

    def state(self, now: float) -> State:
        alarms = self.alarms
        if alarms.phase is not Phase.IDLE:
            return State.CHALLENGING if alarms.is_open else State.LOCKED
        if now < alarms.paused_until:
            return State.PAUSED
        return State.GUARDING if self.engine.is_mature else State.LEARNING

    def lapse(self, t: float) -> Lapse | None:
        """Return why the owner is not verified, or None if they are."""
        if self.alarms.phase is Phase.LOCKED:
            return Lapse.LOCK
        if self.alarms.is_open:
            return self.engine.belief.lapse(t) or Lapse.DOUBT
        return Lapse.PAUSE if self._was_paused else self.engine.belief.lapse(t)

    def is_sure(self, t: float) -> bool:
        """Whether the owner is known well enough for a secret."""
        return self.lapse(t) is None and self.engine.is_sure_of_owner(t)

    @property
    def is_owner_verified(self) -> bool:
        return self.lapse(self.engine.timeline.now) is None and self.engine.recogniser.who == OWNER

    def resume(self) -> None:
        self.alarms.resume()
        self.engine.recogniser.dismiss()
        if self.backs_off:
            self.engine.recogniser.end_acceptance()

    def take_up(self, owner: Owner, profile: Profile) -> None:
        self.engine.take_up(owner, profile)
        self.alarms.may_back_off = profile.policy.back_off
        if not (profile.policy.respond and self.engine.is_armed):  # That took the PIN, if any.
            self.alarms.waive_lock()
        if self.backs_off and not profile.policy.back_off:
            self.engine.recogniser.end_acceptance()

    def pause(self, until: float, is_lent: bool = False) -> None:
        """Anybody may have the machine meanwhile, so not even a proof outlasts it."""
        self.alarms.pause(until, is_lent)
        self._was_paused, self._guest = True, GuestRules()
        self.engine.leave(Lapse.PAUSE)

    def observe(self, event: Event, now: float) -> Effects:
        engine, alarms = self.engine, self.alarms
        if engine.learner.is_shut:
            self.unseen_lock.follow(event)
        # An open prompt is no reason to miss a snatch.
        is_heeded = type(event) is Companion and alarms.is_open and now >= alarms.paused_until
        if not (alarms.reads(now) or is_heeded):
            is_guests = engine.follow(event) and alarms.is_lent
            if not (cause := self._guest.demand(event, engine) if is_guests else None):
                return []
            return alarms.accuse(Action.LOCK if cause.locks else Action.CHALLENGE, cause, now)
        if self._was_paused:
            self._was_paused = False
            engine.leave(Lapse.PAUSE)
        update = engine.observe(event)
        if update and update.cause and (action := decide(update, engine.settings)):
            return alarms.accuse(action, update.cause, now)
        return []

    def heed(self, effects: Effects, t: float, now: float) -> None:
        """Do the engine's part of what the alarm's machine has returned."""
        self.engine.interrupt()
        for effect in effects:
            if effect is Do.REFUSE:
                self.engine.refused()
            elif effect is Do.END_LOOP:
                self.engine.accept_aside(is_claimed=False)
            elif effect is Do.BACK_OFF and (acceptance := self.engine.recogniser.acceptance):
                acceptance.lasts_until = t + BACK_OFF_FOR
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
