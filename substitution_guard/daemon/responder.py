"""Carries an alarm through to its end: the prompt, the lock, and the outcome for the policy."""

import asyncio
import time
from collections.abc import Callable

import structlog

from ..engine.causes import Cause
from ..engine.policy import Action, Policy
from ..engine.reports import describe_causes
from ..platforms.base import Platform
from ..platforms.host.clock import steady_time
from ..platforms.host.tasks import spawn
from ..platforms.prompt import TRIES, Outcome, Prompt
from ..storage.history import LOCKED, PASSED, UNLOCKED
from ..storage.pin_gate import PinGate
from .recorder import Recorder

log = structlog.get_logger()

# Far more than a few tries at a password.
KEYS_UNDER_A_LOCK = 100
LOCKS_BEFORE_EXIT_WITHIN = 6.0
KEEPS_LOCKING = (
    "It backs off only for the PIN. To stop it for a while: sudo guardctl pause 1h. "
    "If your typing has changed: sudo guardctl relearn typing"
)


class Responder:
    def __init__(
        self,
        policy: Policy,
        platform: Platform,
        gate: PinGate,
        recorder: Recorder,
        settle: Callable[[], None],
    ) -> None:
        self._policy, self._platform, self._gate = policy, platform, gate
        self._recorder, self._settle = recorder, settle
        self._screen = platform.wiring.screen
        self.prompt: Prompt | None = None
        self._asking: asyncio.Task[Outcome] | None = None
        self.is_open = False
        self.cannot_lock: str | None = None
        self._keys_under_lock = 0

    def raise_alarm(self, action: Action, cause: Cause) -> None:
        engine, reason = self._policy.engine, cause.reason
        confidence = engine.doubt.confidence
        self.is_open = True
        spawn(self._respond(action))
        spawn(self._platform.sound_alarm(action, reason))
        log.warning("alarm", action=action.value, reason=reason, confidence=confidence)
        self._recorder.alarm_raised(
            action=action, cause=cause.kind, reason=reason, confidence=confidence, causes=[]
        )
        try:
            self._recorder.amend_alarm(causes=describe_causes(engine))
        except Exception as error:
            log.error("cannot explain the alarm", error=type(error).__name__)
        self._settle()

    async def lock_now(self) -> bool:
        """Lock with no alarm, to prove that it can. Return as soon as that is known."""
        if self.is_open:
            return False
        ways = [spawn(self._lock()), spawn(self._screen.locks_and_holds())]
        done, _ = await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        ways[1].cancel()
        return any(way.result() for way in done)

    async def finish(self) -> None:
        """The daemon is stopping, which must not be a way out of an open prompt."""
        if self.is_open:
            if self._asking is not None:
                self._asking.cancel()
            await self._screen.locks_within(LOCKS_BEFORE_EXIT_WITHIN)

    def key_unread(self) -> None:
        """A key went down while the guard was not reading. Which key is not known here."""
        if self.prompt is not None:
            self.prompt.key_pressed()
        elif self._screen.is_locked and not self._platform.trusts_session:
            self._keys_under_lock += 1
            if self._keys_under_lock % KEYS_UNDER_A_LOCK == 0:
                log.warning("typing goes on under a lock, so it locks again")
                spawn(self._lock(again=True))

    def locked(self) -> None:
        if self.is_open:
            self._recorder.amend_alarm(ended="locked")
            self.is_open, self.cannot_lock = False, None
        if self._asking is not None:
            self._asking.cancel()
        self._keys_under_lock = 0
        self._policy.locked()
        self._mark(LOCKED)

    def unlocked(self, clean: bool) -> None:
        is_hearsay = not self._platform.trusts_session
        self._policy.unlocked(time.time(), steady_time(), clean, is_hearsay)
        if not clean:
            log.warning("the lock ended without an unlock")
            self._settle()
            return
        if not is_hearsay:
            spawn(asyncio.to_thread(self._gate.forgive))
        elif self._policy.keeps_locking:
            spawn(self._platform.notify("The guard keeps locking", KEEPS_LOCKING))
        self._recorder.alarm_cleared()
        self._mark(UNLOCKED)

    async def _respond(self, action: Action) -> None:
        if action is Action.CHALLENGE and await self._challenge() and not self._screen.is_locked:
            self.is_open = False
            self._recorder.amend_alarm(ended="passed")
            self._recorder.alarm_cleared()
            self._policy.challenge_passed(steady_time())
            self._mark(PASSED)
            return
        alarm = self._recorder.last_alarm
        if not self.is_open or await self._lock():
            return
        # A locker may hold the screen for hours before it fails, with other alarms since.
        if alarm is self._recorder.last_alarm and not self._screen.is_locked:
            await self._give_up()

    async def _challenge(self) -> bool:
        outcome: Outcome | BaseException
        if not (self._gate.is_set or self._platform.asks_without_pin):
            outcome = Outcome.NO_PIN
        elif self._gate.barred_for:
            outcome = Outcome.NO_TRIES
        else:
            self.prompt, self._gate.promised = self._platform.prompt(), TRIES
            self._asking = asyncio.create_task(self.prompt.run())
            # Whatever goes wrong with the prompt, the answer is to lock.
            (outcome,) = await asyncio.gather(self._asking, return_exceptions=True)
            self.prompt = self._asking = None
            self._gate.promised = 0
        if isinstance(outcome, Outcome):
            told = outcome.value
        elif isinstance(outcome, asyncio.CancelledError):
            told = "it was cut short"
        else:
            told = f"the prompt failed with {type(outcome).__name__}"
        log.info("challenge ended", outcome=told)
        self._recorder.amend_alarm(prompt=told)
        return outcome is Outcome.PASSED

    async def _lock(self, again: bool = False) -> bool:
        try:
            return await self._platform.lock(again)
        except Exception as error:
            log.error("locking failed", error=type(error).__name__)
            return False

    async def _give_up(self) -> None:
        log.error("every way of locking failed")
        is_news, self.is_open = self.cannot_lock is None, False
        advice = self._platform.cannot_lock_advice
        self.cannot_lock = f"The last alarm could not lock the screen. {advice}"
        self._recorder.amend_alarm(ended="could not lock")
        self._policy.lock_failed(steady_time())
        self._settle()
        if is_news:
            await self._platform.notify("The screen is not locked", self.cannot_lock)

    def _mark(self, what: str) -> None:
        self._recorder.mark(what, self._policy.engine.doubt.confidence)
        self._settle()
