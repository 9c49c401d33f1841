"""Where events enter: it decides which are read, passes them to the policy, and knows the state."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..engine.alarm import Action, Phase
from ..engine.belief import Lapse
from ..engine.causes import Cause, Kind
from ..engine.drill import Drill
from ..engine.policy import Policy, State
from ..errors import BadInput
from ..events import App, Companion, Event, Key, Tap, is_keystroke
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..storage.checkpoint import Checkpoint
from ..storage.pin_gate import PinGate
from .prompter import Prompter
from .responder import Responder

LONGEST_PAUSE = 86_400.0
# An event older than this is a recording, not somebody at the keyboard.
LIVE_WITHIN = 3.0
PAUSE, DRILL, GUEST = "pause", "drill", "guest"
STOPPED_IN_ALARM = Cause(Kind.TAMPERING, "the guard was stopped during an alarm")


class Paused(NamedTuple):
    """A time with no alarms."""

    why: str
    # On the steady clock.
    until: float


class Guard:
    def __init__(
        self,
        policy: Policy,
        platform: Platform,
        gate: PinGate,
        prompter: Prompter,
        responder: Responder,
        clock: Clock,
    ) -> None:
        self._policy, self._alarms, self._platform = policy, policy.alarms, platform
        self._gate, self._prompter, self._responder = gate, prompter, responder
        self._clock, self._screen = clock, platform.wiring.screen
        self.drill: Drill | None = None
        # Called whenever the state or the checkpoint may have changed.
        self.listeners: list[Callable[[], None]] = []
        # Called with the time, for each event that is read.
        self.on_use: Callable[[float], None] = lambda _: None
        self._progress: object = None
        self._stop_approved_at = -math.inf

    def restore(self, checkpoint: Checkpoint) -> None:
        now = self._clock.steady()
        self._policy.start(now, self._clock.wall())
        self._policy.engine.set_has_pin(self._gate.is_set)
        self._policy.engine.inherit(checkpoint.doubts)
        if 0 < (left := checkpoint.paused_until - now) <= LONGEST_PAUSE:
            self._policy.pause(now + left, checkpoint.is_lent)

    def settle_debts(self, checkpoint: Checkpoint) -> None:
        """Lock if the last guard should have. The collectors must be running, to see that."""
        now = self._clock.steady()
        if checkpoint.alarm_is_open:
            self._responder.perform(self._alarms.demand(Action.LOCK, STOPPED_IN_ALARM, now))
        elif checkpoint.owes_lock and self._platform.profile.policy.respond:
            self._alarms.inherit_lock(STOPPED_IN_ALARM, now)
        self._responder.perform([])

    @property
    def checkpoint(self) -> Checkpoint:
        alarms, is_paused = self._alarms, self._clock.steady() < self._alarms.paused_until
        return Checkpoint(
            is_guarding=self._policy.is_armed and not self._screen.is_locked,
            alarm_is_open=alarms.is_open,
            owes_lock=alarms.owes_lock,
            paused_until=alarms.paused_until if is_paused else -math.inf,
            is_lent=alarms.is_lent and is_paused,
            stop_approved_at=self._stop_approved_at,
            doubts=self._policy.memory(),
        )

    @property
    def stop_must_lock(self) -> bool:
        return self.checkpoint.stop_must_lock(self._clock.moment())

    @property
    def state(self) -> State:
        return self._policy.state(self._clock.steady())

    @property
    def lapse(self) -> Lapse | None:
        """Why the owner is not verified just now, or None if they are."""
        return self._policy.lapse(self._policy.present(self._clock.steady()))

    @property
    def progress(self) -> float:
        """That of the group which is nearest to being mature."""
        return max((one.group.progress for one in self._policy.engine.voices.values()), default=0)

    @property
    def is_drilling(self) -> bool:
        return self.drill is not None and self._clock.steady() < self.drill.ends_at

    @property
    def paused(self) -> Paused | None:
        alarms, now = self._alarms, self._clock.steady()
        if now < alarms.paused_until:
            why = DRILL if self.is_drilling else GUEST if alarms.is_lent else PAUSE
            return Paused(why, alarms.paused_until)
        return None

    @property
    def confidence_meanwhile(self) -> float | None:
        """The lowest of a drill."""
        if self.drill is not None and self.is_drilling:
            return self.drill.lowest if self.drill.lowest < 1 else None
        return None

    def take(self, stamped: Event, is_live: bool) -> bool:
        """Return whether it was read. It `is_live` unless it may be part of a recording."""
        now, policy = self._clock.steady(), self._policy
        event = policy.place(stamped, now, is_live)
        if not self._reads(event):
            policy.pass_over(event)
            if abs(self._clock.wall() - stamped.t) < LIVE_WITHIN:
                self._tell_of_unread(event)
            return False
        self._responder.used()
        if effects := policy.observe(event, now):
            self._responder.perform(effects)
        elif now < self._alarms.paused_until:
            if self.drill is None or now >= self.drill.ends_at:
                return False
            self.drill.observe(event)
            self.changed()
        elif self._progress != (progress := policy.progress):
            self._progress = progress
            self.changed()
        self.on_use(now)
        return True

    def pause(self, seconds: float, why: str = PAUSE) -> None:
        until, policy = self._clock.steady() + seconds, self._policy
        policy.pause(until, is_lent=why == GUEST)
        self.drill = None
        if why == DRILL:
            owner, profile = policy.engine.owner, self._platform.profile
            self.drill = Drill(owner, profile, until, self._gate.is_set)
        self.changed()

    def resume(self) -> None:
        if self.drill is not None:
            self.drill.ends_at = min(self.drill.ends_at, self._clock.steady())
        self._policy.resume()
        self.changed()

    def introduce(self, name: str) -> None:
        if name not in self._policy.engine.owner.people.trusted:
            raise BadInput("nobody of that name is trusted; `guardctl people` lists them")
        self._policy.resume()
        self._policy.engine.introduce(name, self._policy.present(self._clock.steady()))
        self.changed()

    def approve_stop(self, is_approved: bool = True) -> None:
        self._stop_approved_at = self._clock.steady() if is_approved else -math.inf
        self.changed()

    def lock_if_guarding(self, reason: str) -> bool:
        cause, now = Cause(Kind.TAMPERING, reason), self._clock.steady()
        if effects := self.stop_must_lock and self._alarms.demand(Action.LOCK, cause, now):
            self._responder.perform(effects)
        return bool(effects)

    def lost_sight(self) -> None:
        """It may only be a radio switched off, so nothing locks. But an intruder can do that."""
        self._policy.engine.leave(Lapse.COMPANION)
        self.changed()

    def screen_changed(self) -> None:
        self._policy.interrupt()
        if self._screen.is_asleep:
            self._policy.engine.leave(Lapse.SUSPEND)

    def changed(self) -> None:
        self._policy.engine.set_has_pin(self._gate.is_set)
        for listener in self.listeners:
            listener()

    def _reads(self, event: Event) -> bool:
        screen = self._screen
        if type(event) is Companion:  # Whatever is on the screen, the session is open behind it.
            return not (screen.is_locked or screen.is_asleep) and self._platform.has_session
        if self._prompter.prompt is not None and isinstance(event, Key | Tap | App):
            return False
        return self._alarms.phase is Phase.IDLE and not (screen.is_covered or screen.is_away)

    def _tell_of_unread(self, event: Event) -> None:
        if is_keystroke(event):
            (self._prompter.prompt or self._responder).key_pressed()
