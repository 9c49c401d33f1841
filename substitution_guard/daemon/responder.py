"""Does what the alarm's machine calls for, and tells it how that went."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

import structlog

from ..engine.alarm import Action, Alarm, Do, Effects, Outcome, Phase, Proof
from ..engine.causes import AlarmRecord, Cause, was_owners
from ..engine.policy import Policy
from ..engine.reports import describe_causes
from ..platforms.base import Platform
from ..platforms.host.clock import steady_time
from ..platforms.host.tasks import spawn
from ..platforms.prompt import TRIES, Prompt
from ..storage.history import LOCKED, PASSED, UNLOCKED
from ..storage.pin import pin_matches
from ..storage.pin_gate import PinGate
from .owed_lock import OwedLock
from .recorder import Recorder
from .unseen_lock import UnseenLock

log = structlog.get_logger()

# Far more than a few tries at a password.
KEYS_UNDER_A_LOCK = 100
LOCKS_BEFORE_EXIT_WITHIN = 6.0
BACKED_OFF = (
    "Three alarms in a row were yours, so there will be none for an hour. "
    "If your typing has changed, run: guardctl relearn typing"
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
        self._policy, self._alarms, self._platform = policy, policy.alarms, platform
        self._gate, self._recorder, self._settle = gate, recorder, settle
        self._screen = platform.wiring.screen
        self._screen.on_lock, self._screen.on_unlock = self._locked, self._unlocked
        self.prompt: Prompt | None = None
        self._asking: asyncio.Task[Outcome] | None = None
        self.cannot_lock: str | None = None
        self._keys_under_lock = self._wrong_before = 0
        self.proved_at = -math.inf
        self._is_settled = asyncio.Event()
        self._one_prompt = asyncio.Lock()
        # The hash that the open question is answered against, if it is not the PIN's.
        self._expected: str | None = None
        # The id of the last alarm that was not passed.
        self.refused: str | None = None
        last = recorder.last_alarm
        self._untold = last if last and last["cleared_after"] is None else None
        # Questions that were not passed, since the last proof.
        self._unanswered = 0
        self.owed = OwedLock(self._alarms, self._screen, self._retry_lock, self._offer_pin)
        self.unseen = UnseenLock(policy.engine)
        # Called when the owner is back after such an alarm.
        self.on_return: Callable[[AlarmRecord], None] = lambda _: None

    def perform(self, effects: Effects) -> None:
        if Do.RAISE in effects and self._alarms.alarm:  # Before the engine sets its reasons aside.
            self._record(self._alarms.alarm)
        self._policy.heed(effects, time.time(), steady_time())
        for effect in effects:
            if isinstance(effect, Proof):
                self._proved(effect)
            elif self._alarms.alarm is not None:
                self._respond(effect, self._alarms.alarm)
            else:
                self._tell_of_clearing(effect)
        (self._is_settled.clear if self._alarms.phase is Phase.ASKING else self._is_settled.set)()
        self.owed.review()
        self._settle()

    async def challenge(self, cause: Cause) -> bool:
        """Ask now, or join a prompt that is open. Return whether it was passed."""
        before = self.proved_at
        self.perform(self._alarms.demand(Action.CHALLENGE, cause, steady_time()))
        await self._is_settled.wait()
        return self.proved_at > before

    async def question(self, cause: Cause, expected: str | None = None) -> Outcome:
        """Ask for the PIN, or for what has the hash `expected`. Nothing locks, whatever is said."""
        if self._one_prompt.locked() or self._alarms.phase is not Phase.IDLE:
            return Outcome.CUT_SHORT
        # No key is read meanwhile, so nobody may keep one open.
        if expected is None and (self._gate.barred_for or self._unanswered >= TRIES):
            return Outcome.NO_TRIES
        said = await self._show_prompt(cause, expected)
        self._unanswered += said is not Outcome.PASSED
        if not self._alarms.is_open:
            self._platform.question_ended()
        self._policy.engine.interrupt()
        return said if isinstance(said, Outcome) else Outcome.CUT_SHORT

    async def check_pin(self, entry: str) -> bool:
        if (expected := self._expected) is not None:
            return await asyncio.to_thread(pin_matches, entry, expected)
        return await asyncio.to_thread(self._gate.check, entry)

    def tell_outcome(self, alarm: AlarmRecord, outcome: str) -> None:
        told = {key: alarm.get(key) for key in ("id", "action", "reason", "prompt", "wrong_pins")}
        variables = {
            f"GUARD_{key.upper()}": "" if it is None else str(it) for key, it in told.items()
        }
        spawn(self._platform.tell_outcome(variables | {"GUARD_OUTCOME": outcome}))

    async def lock_now(self) -> bool:
        """Lock with no alarm. Return as soon as it is known whether that worked."""
        if not (has_locked := await self._locks_now()):  # A menu or a key binding shows no output.
            title, advice = self._platform.cannot_lock_title, self._platform.cannot_lock_advice
            spawn(self._platform.notify(title, advice, is_urgent=True))
        return has_locked

    async def _locks_now(self) -> bool:
        if self._alarms.is_open:
            self._close_prompt()
            return await self._screen.locks_and_holds(LOCKS_BEFORE_EXIT_WITHIN)
        ways = [spawn(self._lock()), spawn(self._screen.locks_and_holds())]
        done, _ = await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        ways[1].cancel()
        return any(way.result() for way in done)

    async def finish(self) -> None:
        """The daemon is stopping, which must not be a way out of an open prompt."""
        if self._alarms.is_open:
            self._close_prompt()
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

    def _locked(self) -> None:
        self._keys_under_lock = 0
        self._close_prompt()
        self._recorder.mark(LOCKED, self._policy.engine.doubt.confidence)
        if self._alarms.owes_lock and not self._alarms.is_open:
            spawn(self._note_if_paid())
        self.perform(self._alarms.locked())

    def _unlocked(self, clean: bool) -> None:
        proof = Proof.PASSWORD if self._platform.trusts_session else Proof.HEARSAY
        if not clean:
            log.warning("the lock ended without an unlock")
            proof = Proof.NOTHING
        self.perform(self._alarms.unlocked(proof))
        if not clean:
            self.owed.lock_was_spoilt()

    def _respond(self, effect: Do, alarm: Alarm) -> None:
        sounds_at = Do.REFUSE if self._platform.sounds_only_on_failure else Do.RAISE
        if effect is sounds_at:
            spawn(self._platform.sound_alarm(alarm.action, alarm.cause.reason))
        match effect:
            case Do.ASK:
                spawn(self._ask(alarm))
            case Do.REFUSE:
                self.refused = (self._recorder.last_alarm or {}).get("id")
                self._close_prompt()
            case Do.LOCK:
                spawn(self._lock_for(alarm))
            case Do.END_LOCKED:
                self.cannot_lock = None
                self._end("locked")
            case Do.END_UNLOCKED:
                self._give_up()

    def _tell_of_clearing(self, effect: Do) -> None:
        match effect:
            case Do.END_PASSED:
                self._end("passed")
            case Do.BACK_OFF:
                spawn(self._platform.notify("The guard is backing off", BACKED_OFF))

    def _proved(self, proof: Proof) -> None:
        self.proved_at = steady_time()
        self.unseen.rule_out()
        if proof is Proof.PASSWORD:
            spawn(asyncio.to_thread(self._gate.forgive))
        self._recorder.alarm_cleared()
        untold, self._untold, self._unanswered = self._untold, None, 0
        if untold is not None and not was_owners(untold):
            self.on_return(untold)
        confidence = self._policy.engine.doubt.confidence
        self._recorder.mark(PASSED if proof is Proof.PIN else UNLOCKED, confidence)

    def _record(self, alarm: Alarm) -> None:
        engine, self._wrong_before = self._policy.engine, self._gate.wrong_ever
        told = {"action": alarm.action.value, "reason": alarm.cause.reason}
        log.warning("alarm", **told, confidence=engine.doubt.confidence)
        self._recorder.alarm_raised(
            **told,
            cause=alarm.cause.kind,
            device=alarm.cause.device or None,
            wrong_pins=0,
            confidence=engine.doubt.confidence,
            causes=[],
        )
        try:
            self._recorder.amend_alarm(causes=describe_causes(engine))
        except Exception as error:
            log.error("cannot explain the alarm", error=type(error).__name__)

    async def _ask(self, alarm: Alarm) -> None:
        said: Outcome | BaseException
        if (self._gate.fault or not self._gate.is_set) and not self._platform.asks_without_pin:
            said = Outcome.NO_PROMPT if self._gate.fault else Outcome.NO_PIN
        elif self._gate.barred_for:
            said = Outcome.NO_TRIES
        elif self._screen.is_locked:
            said = Outcome.CUT_SHORT
        else:
            self._close_prompt()  # A question gives way.
            said = await self._show_prompt(alarm.cause)
        outcome = said if isinstance(said, Outcome) else Outcome.CUT_SHORT
        if outcome is Outcome.PASSED:  # A finger, too, puts earlier wrong PINs in the past.
            spawn(asyncio.to_thread(self._gate.forgive))
        has_failed = isinstance(said, Exception)
        told = f"the prompt failed with {type(said).__name__}" if has_failed else outcome.value
        log.info("challenge ended", outcome=told)
        self._recorder.amend_alarm(prompt=told)
        self.perform(self._alarms.answered(alarm, outcome, steady_time()))

    async def _show_prompt(
        self, cause: Cause, expected: str | None = None
    ) -> Outcome | BaseException:
        async with self._one_prompt:
            self.prompt, self._expected = self._platform.prompt(cause), expected
            self._gate.promised = 0 if expected else TRIES
            self._asking = asyncio.create_task(self.prompt.run())
            try:
                # Whatever goes wrong with the prompt, it has not been passed.
                (said,) = await asyncio.gather(self._asking, return_exceptions=True)
            finally:
                self.prompt = self._asking = self._expected = None
                self._gate.promised = 0
            return said

    def _end(self, outcome: str) -> None:
        wrong = self._gate.wrong_ever - self._wrong_before
        self._recorder.amend_alarm(ended=outcome, wrong_pins=wrong)
        if (alarm := self._recorder.last_alarm) is not None:
            self._untold = self._untold if outcome == "passed" else alarm
            self.tell_outcome(alarm, outcome)

    def _close_prompt(self) -> None:
        if self._asking is not None:
            self._asking.cancel()

    async def _lock_for(self, alarm: Alarm) -> None:
        has_locked = await self._lock()
        if effects := self._alarms.lock_ended(alarm, has_locked, steady_time()):
            self.perform(effects)

    async def _retry_lock(self) -> None:
        if not self._platform.has_session or await self._attempt(self._platform.retry_lock()):
            return
        if self._alarms.owes_lock and self.cannot_lock is None:
            self._give_up()

    async def _note_if_paid(self) -> None:
        if await self._screen.holds():
            self.cannot_lock = None
            self._recorder.amend_alarm(ended="locked")
            self._settle()

    async def _offer_pin(self) -> None:
        alarm, gate = self._alarms.alarm, self._gate
        can_answer = self._platform.asks_without_pin or (gate.is_set and not gate.fault)
        if alarm is None or not can_answer or gate.barred_for or self.prompt:
            return
        if await self._show_prompt(alarm.cause) is Outcome.PASSED:
            self.perform(self._alarms.vouched())
            self._platform.question_ended()

    async def _lock(self, again: bool = False) -> bool:
        with self.unseen.attempt():
            has_locked = await self._attempt(self._platform.lock(again))
        if not self._platform.may_be_locked_unseen:
            self.unseen.rule_out()
        return has_locked

    async def _attempt(self, locking: Awaitable[bool]) -> bool:
        try:
            return await locking
        except Exception as error:
            log.error("locking failed", error=type(error).__name__)
            return False

    def _give_up(self) -> None:
        log.error("every way of locking failed")
        notice = f"The last alarm could not lock the screen. {self._platform.cannot_lock_advice}"
        if self.cannot_lock is None:
            spawn(self._platform.notify(self._platform.cannot_lock_title, notice, is_urgent=True))
        self.cannot_lock = notice
        self._end("could not lock")
