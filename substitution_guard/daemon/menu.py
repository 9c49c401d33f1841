"""The guard's side of its icon: what it shows, and what comes of a choice in its menu.

Any program of the owner's account can make a choice, so none does more than its command would.
"""

import time

from ..control.icon import MINUTES, Choice, IconState, Look
from ..engine.alarm import Outcome
from ..engine.belief import Lapse
from ..engine.causes import Cause, Kind, ending
from ..engine.explanations import summary
from ..engine.policy import State
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.tasks import spawn
from ..storage.pin_gate import PinGate
from .claims import Claims
from .guard import Guard
from .input_watch import InputWatch
from .prompter import Prompter
from .recorder import Recorder
from .responder import Responder

LONGEST_SUMMARY = 400
NEEDS_A_PIN = "The menu needs a PIN for this, or anybody could do it. Run: guardctl pin set"
_PURPOSES = {Choice.GUEST: "lend this machine", Choice.PAUSE: "pause it"}


class Menu:
    def __init__(
        self,
        guard: Guard,
        platform: Platform,
        gate: PinGate,
        prompter: Prompter,
        responder: Responder,
        claims: Claims,
        inputs: InputWatch,
        recorder: Recorder,
        clock: Clock,
    ) -> None:
        self._guard, self._platform, self._gate, self._prompter = guard, platform, gate, prompter
        self._responder, self._claims, self._inputs = responder, claims, inputs
        self._recorder, self._clock = recorder, clock
        self._shown: IconState | None = None
        self._under_way: set[Choice] = set()

    def refresh(self) -> None:
        icon_state = self._icon_state()._replace(has_question=self._claims.awaited is not None)
        if icon_state != self._shown:
            self._shown = icon_state
            self._platform.show(icon_state)

    def choose(self, choice: Choice) -> None:
        if choice not in self._under_way:
            self._under_way.add(choice)
            obeying = spawn(self._obey(choice), is_vital=False)
            obeying.add_done_callback(lambda _: self._under_way.remove(choice))

    def _icon_state(self) -> IconState:
        guard = self._guard
        if (state := guard.state) in (State.CHALLENGING, State.LOCKED):
            return IconState(Look(state))
        if (pause := guard.paused) is not None:
            left = pause.until - self._clock.steady()
            return IconState(Look(pause.why), round(self._clock.wall() + left))
        if self._inputs.stays_blind:
            return IconState(Look.BLIND)
        if self._responder.cannot_lock:
            return IconState(Look.CANNOT_LOCK)
        if state is State.LEARNING:
            return IconState(Look.LEARNING, progress=5 * int(20 * guard.progress))
        if not self._platform.profile.policy.respond:
            return IconState(Look.OBSERVING)
        # To show doubt would warn an intruder to stop, just short of the alarm.
        return IconState(Look.GUARDING if guard.lapse in (None, Lapse.DOUBT) else Look.UNVERIFIED)

    async def _obey(self, choice: Choice) -> None:
        guard = self._guard
        match choice:
            case Choice.LOCK:
                await self._responder.lock_now()
            case Choice.GUEST | Choice.PAUSE:
                if await self._is_approved(choice):
                    guard.pause(60 * MINUTES[choice], why=choice.value)
            case Choice.RESUME:
                guard.resume()
            case Choice.ME | Choice.NOT_ME if self._claims.awaited:
                await self._claims.answer_at_the_desk(self._claims.awaited, choice.value)
            case Choice.EXPLAIN:
                await self._platform.notify(*self._explanation())

    async def _is_approved(self, choice: Choice) -> bool:
        minutes, why = MINUTES[choice], NEEDS_A_PIN
        if self._gate.is_set:
            asks = f"Enter the guard's PIN to {_PURPOSES[choice]} for {minutes} minutes."
            outcome = await self._prompter.question(Cause(Kind.QUESTION, asks))
            if outcome in (Outcome.PASSED, Outcome.CANCELLED):
                return outcome is Outcome.PASSED
            why = f"The PIN was not given ({outcome}). Try: guardctl {choice} {minutes}m"
        await self._platform.notify("The guard is not paused", why)
        return False

    def _explanation(self) -> tuple[str, str]:
        if (alarm := self._recorder.last_alarm) is None:
            return "There has been no alarm", "To try one out: guardctl drill"
        when = time.strftime("%a %d %b %H:%M", time.localtime(alarm["t"]))
        # A device's name must not start a line of its own, or push the rest out of sight.
        why = "".join(c if c.isprintable() else "?" for c in summary(alarm)[:LONGEST_SUMMARY])
        return (
            f"The last alarm: {when}",
            f"Why: {why}.\nEnded: {ending(alarm)}.\nFor more: guardctl explain",
        )
