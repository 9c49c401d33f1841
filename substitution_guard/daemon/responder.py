"""Does what the alarm's machine calls for, and tells it how that went. The state is all there."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..engine.alarm import Action, Alarm, Do, Effects, Outcome, Phase, Proof
from ..engine.causes import ME, Cause, Kind
from ..engine.policy import BACK_OFF_FOR, Policy
from ..engine.reports import describe_causes
from ..platforms.base import Platform
from ..platforms.host.clock import Clock
from ..platforms.host.logs import log
from ..platforms.host.tasks import attempt, first_of, spawn
from .alarm_log import AlarmLog
from .choices import Choices, hands_over
from .prompter import Prompter

# Far more than a few tries at a password.
KEYS_UNDER_A_LOCK = 100
LOCKS_BEFORE_EXIT_WITHIN = 6.0
# With nobody at the controls there is no hurry to try a lock again.
UNATTENDED_GAP = 60.0
# A lock screen takes a moment to let go of the keyboard, and GNOME to bring the extension back.
DESKTOP_RETURNS_WITHIN = 1.0
NO_PASSWORD = Cause(Kind.UNVERIFIED, "the lock screen may have opened with no password")
UNPROVEN = (
    "No password was seen to end it, and no PIN could be asked for. Alarms rest for two minutes. "
    "Run: guardctl doctor"
)
BACKED_OFF = (
    "Three alarms in a row were yours, so that way of typing is accepted for an hour. "
    "If your typing has changed, run: guardctl relearn typing"
)


class Responder:
    def __init__(
        self,
        policy: Policy,
        platform: Platform,
        prompter: Prompter,
        choices: Choices,
        record: AlarmLog,
        clock: Clock,
    ) -> None:
        self._policy, self._alarms, self._platform = policy, policy.alarms, platform
        self._prompter, self._record, self._clock = prompter, record, clock
        self._choices, self._screen = choices, platform.wiring.screen
        self.on_change: Callable[[], None] = lambda: None
        # What the owner is told, from a lock that failed until one works.
        self.cannot_lock: str | None = None
        self._asking: asyncio.Task[bool] | None = None
        self._retrying: asyncio.Task[None] | None = None
        self._is_used, self._is_in_doubt = asyncio.Event(), asyncio.Event()
        self._keys_under_lock = 0
        policy.engine.belief.refused_at = record.refused_at  # A restart gives no further try.

    def perform(self, effects: Effects) -> None:
        alarm, policy = self._alarms.alarm, self._policy
        if Do.RAISE in effects and alarm:  # Before the engine sets its reasons aside.
            alarm_id = self._record.raised(alarm, policy.confidence, _causes(policy))
            self._record.keep_lessons(alarm_id, policy.engine.learner.lessons)
        policy.heed(effects, policy.present(self._clock.steady()), self._clock.steady())
        for effect in effects:
            if isinstance(effect, Proof):
                self._prompter.proved(forgives=effect is not Proof.HEARSAY)
                self._record.proved(effect, policy.confidence)
            elif effect is Do.END_PASSED:
                self._record.ended("passed")
            elif effect is Do.BACK_OFF and policy.backs_off:
                self._record.recorder.note("back-off", seconds=round(BACK_OFF_FOR))
                self._platform.announce("The guard will ask less for an hour", BACKED_OFF)
            elif alarm is not None:
                self._respond(effect, alarm)
        if self._alarms.must_retry and (self._retrying is None or self._retrying.done()):
            self._retrying = spawn(self._keep_locking())
        self.on_change()

    async def challenge(self, cause: Cause) -> bool:
        """Ask now, or join a prompt that is open. Return whether the owner passed it, and stays."""
        self.perform(self._alarms.demand(Action.CHALLENGE, cause, self._clock.steady()))
        asking = self._asking if self._alarms.phase is Phase.ASKING else None
        return asking is not None and await asyncio.shield(asking)

    async def lock_now(self) -> bool:
        """Lock with no alarm. Return as soon as it is known whether that worked."""
        if self._alarms.is_open:
            self._prompter.close()
            has_locked = await self._screen.locks_and_holds(LOCKS_BEFORE_EXIT_WITHIN)
        else:
            has_locked = await self._screen.is_locked_through(self._lock())
        if not has_locked:  # A menu or a key binding shows no output.
            title, advice = self._platform.cannot_lock_title, self._platform.cannot_lock_advice
            self._platform.announce(title, advice, is_urgent=True)
        return has_locked

    def lock_if_owed(self) -> None:
        self.perform(self._alarms.pay_lock(self._clock.steady()))

    async def finish(self) -> None:
        """The daemon is stopping, which must not be a way out of an open prompt."""
        if self._alarms.is_open:
            self._prompter.close()
            await self._screen.locks_within(LOCKS_BEFORE_EXIT_WITHIN)

    def used(self) -> None:
        if self._alarms.alarm is not None:
            self._is_used.set()

    def key_pressed(self) -> None:
        """A key went down while the guard was not reading. Which key is not known here."""
        if self._screen.is_locked and not self._platform.trusts_session:
            self._keys_under_lock += 1
            if self._keys_under_lock % KEYS_UNDER_A_LOCK == 0:
                log.warning("typing goes on under a lock, so it locks again")
                spawn(self._lock(again=True))

    def locked(self) -> None:
        self._keys_under_lock = 0
        self._is_in_doubt.clear()
        self._prompter.close()
        self._record.locked(self._policy.confidence)
        if self._alarms.must_retry:
            spawn(self._note_if_it_holds())
        self.perform(self._alarms.locked())

    def unlocked(self, is_clean: bool) -> None:
        proof = Proof.PASSWORD if self._platform.trusts_session else Proof.HEARSAY
        is_proof = is_clean and not self._screen.is_doubted
        effects = self._alarms.unlocked(proof if is_proof else Proof.NOTHING)
        if not is_clean:
            log.warning("the lock ended without an unlock")
            self._is_used.set()
        elif not is_proof:
            log.warning("the lock ended with no sign of a password")
            if self._alarms.owes_lock:
                self._alarms.hold_alarms(self._clock.steady())
                self._is_in_doubt.set()
        self.perform(effects)

    def _respond(self, effect: Do, alarm: Alarm) -> None:
        if effect is (Do.REFUSE if self._platform.sounds_only_on_failure else Do.RAISE):
            spawn(self._platform.sound_alarm(alarm.action, alarm.cause.reason), is_vital=False)
        match effect:
            case Do.ASK:
                self._asking = spawn(self._ask(alarm))
            case Do.REFUSE:
                self._record.refused()
                self._prompter.close()
            case Do.LOCK:
                spawn(self._lock_for(alarm))
            case Do.END_LOCKED:
                self.cannot_lock = None
                self._record.ended("locked")
            case Do.END_UNLOCKED:
                self._give_up()

    async def _ask(self, alarm: Alarm) -> bool:
        cause = alarm.cause
        outcome, choice = await self._prompter.challenge(cause, self._choices.offered(cause))
        self._record.answered(outcome, choice)
        # A lock may have overtaken the PIN.
        choice = choice if self._alarms.phase is Phase.ASKING else None
        if choice:
            self._choices.prepare(choice)
        effects = self._alarms.answered(alarm, outcome, self._clock.steady(), choice in (None, ME))
        self.perform(effects)
        if choice:
            self._choices.take(choice, cause)
        return Proof.PIN in effects and not hands_over(choice)

    async def _lock_for(self, alarm: Alarm) -> None:
        has_locked = await self._lock()
        if effects := self._alarms.lock_ended(alarm, has_locked, self._clock.steady()):
            self.perform(effects)

    async def _lock(self, again: bool = False) -> bool:
        with self._policy.unseen_lock.attempt():
            has_locked = await attempt(self._platform.lock(again), False)
        if not self._platform.may_be_locked_unseen:
            self._policy.unseen_lock.rule_out()
        return has_locked

    async def _keep_locking(self) -> None:
        """No retry is a new alarm, and the guard goes on judging meanwhile."""
        alarms, platform = self._alarms, self._platform
        while alarms.must_retry:
            await first_of(self._is_in_doubt.wait(), self._next_try())
            if self._is_in_doubt.is_set():
                await self._settle_doubt()
            elif self._screen.is_away:
                continue
            elif alarms.alarm and alarms.is_hopeless and self._is_used.is_set():
                await self._offer_pin(alarms.alarm.cause)
            self._is_used.clear()
            if alarms.must_retry and platform.has_session:
                has_locked = await attempt(platform.retry_lock(), False)
                if not has_locked and alarms.owes_lock and self.cannot_lock is None:
                    self._give_up()

    async def _next_try(self) -> None:
        await asyncio.sleep(self._alarms.next_retry())
        with suppress(TimeoutError):
            async with asyncio.timeout(UNATTENDED_GAP):
                await self._is_used.wait()

    async def _settle_doubt(self) -> None:
        """If the PIN cannot be asked for, to lock again would be a loop."""
        self._is_in_doubt.clear()
        await asyncio.sleep(DESKTOP_RETURNS_WITHIN)
        if await self._offer_pin(NO_PASSWORD) in (Outcome.NO_PIN, Outcome.NO_PROMPT):
            self._alarms.waive_lock()
            self._platform.question_ended()
            self._platform.announce("The lock proved nothing", UNPROVEN, is_urgent=True)
            self.on_change()

    async def _offer_pin(self, cause: Cause) -> Outcome:
        """In place of the lock that is owed."""
        if not self._alarms.must_retry or self._prompter.prompt is not None:
            return Outcome.CUT_SHORT
        outcome, _ = await self._prompter.challenge(cause, {})
        if outcome is Outcome.PASSED:
            self.perform(self._alarms.vouched())
            self._platform.question_ended()
        return outcome

    async def _note_if_it_holds(self) -> None:
        if await self._screen.holds():
            self.cannot_lock = None
            self._record.locked_late()
            self.on_change()

    def _give_up(self) -> None:
        log.error("every way of locking failed")
        notice = f"The last alarm could not lock the screen. {self._platform.cannot_lock_advice}"
        if self.cannot_lock is None:
            self._platform.announce(self._platform.cannot_lock_title, notice, is_urgent=True)
        self.cannot_lock = notice
        self._record.ended("could not lock")


def _causes(policy: Policy) -> list[dict[str, Any]]:
    try:
        return describe_causes(policy.engine)
    except Exception as error:  # A broken classifier must not hold up the response.
        log.error("cannot explain the alarm", error=type(error).__name__)
        return []
